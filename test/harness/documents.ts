/** A spec with two fixed replicas and no ingress, unless `more` says otherwise. */
export const spec = (tag = '1', more: object = {}) => ({
  version: 3,
  image: `registry.example.com/app:${tag}`,
  replicas: { minimum: 2, maximum: 2 },
  ingress: [],
  ...more,
});

/** A context for the pipeline with one stage, unless `more` names another. */
export const context = (name: string, more: object = {}) => ({
  apiVersion: 'throughline.dev/v1',
  kind: 'AppContext',
  metadata: { name },
  spec: { pipeline: 'single', ...more },
});

export const task = (name: string, script: string, more: object = {}) => ({
  apiVersion: 'throughline.dev/v1',
  kind: 'Task',
  metadata: { name },
  spec: {
    container: { image: 'busybox:1.37', command: ['sh', '-c', script] },
    ...more,
  },
});

/** A task's script that notes each run in `FILE.runs`, and then holds until `FILE` exists. */
export const holdUntil = (file: string) =>
  `echo run >> ${file}.runs; until [ -e ${file} ]; do sleep 0.2; done`;

export const evaluation = (
  name: string,
  query: string,
  target: string,
  more: object = {},
  objective: object = {},
) => ({
  apiVersion: 'throughline.dev/v1',
  kind: 'Evaluation',
  metadata: { name },
  spec: {
    objectives: [{ provider: 'prometheus', query, target, ...objective }],
    ...more,
  },
});

/** A workload as a team would write it for kubectl. `annotations` go on the object, `onPods` on its template. */
export const plain = (
  app: string,
  name: string,
  tag: string,
  {
    kind = 'Deployment',
    annotations = {},
    onPods = {},
    more = {},
    env = [],
  }: any = {},
) => {
  const labels = {
    'app.kubernetes.io/name': name,
    'app.kubernetes.io/part-of': app,
  };
  return {
    apiVersion: kind === 'Rollout' ? 'argoproj.io/v1alpha1' : 'apps/v1',
    kind,
    metadata: { name, labels, annotations },
    spec: {
      ...(kind !== 'DaemonSet' && { replicas: 2 }),
      ...(kind === 'StatefulSet' && { serviceName: name }),
      selector: { matchLabels: labels },
      template: {
        metadata: { labels, annotations: onPods },
        spec: {
          containers: [
            { name, image: `registry.example.com/${name}:${tag}`, env },
          ],
        },
      },
      ...more,
    },
  };
};

/** A workload whose manifests live in Helm or Kustomize. */
export const named = (name: string, tag: string, more: object = {}) => ({
  apiVersion: 'throughline.dev/v1',
  kind: 'Workload',
  metadata: { name },
  spec: { image: `registry.example.com/${name}:${tag}`, ...more },
});
