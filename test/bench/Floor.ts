import { eachOf } from '../rig/KubeClient';
import type { Sent } from './probe';
import { namespaceOf, untilMachineIsQuiet, type Stack } from './Stack';

// Under the backend's own labels, it would watch the floor's objects too, and slow the floor down.
const OURS = 'throughline.dev/';
const FLOORS = 'plainclient.dev/';

/** What the backend wrote for a model app: each Job by itself, and the objects that it applied together. */
export function stepsOf(requests: Sent[], model: string): Sent[][] {
  const steps: Sent[][] = [];
  for (const request of requests.filter(({ path }) =>
    path.includes(`/namespaces/${namespaceOf(model)}/`),
  )) {
    const isApply = /[?&]force=/.test(request.path);
    if (isApply && steps.at(-1)?.[0].method === 'PATCH')
      steps.at(-1)!.push(request);
    else if (
      isApply ||
      (request.method === 'POST' && request.path.includes('/jobs'))
    )
      steps.push([request]);
  }
  if (steps.length === 0)
    throw new Error(
      `No write of ${model} was seen, so the floor has nothing to copy.`,
    );
  return steps;
}

/**
 * Milliseconds for a plain client to send the same for each app, 16 apps at a time, and see it all done.
 * A task is done as soon as its pod says so, which is a second before its Job does.
 */
export async function floor(
  { kube }: Stack,
  { model, steps }: { model: string; steps: Sent[][] },
  apps: string[],
): Promise<number> {
  await kube.createNamespaces(apps.map(namespaceOf));
  const waits = new Map<string, PromiseWithResolvers<void>>();
  const waitOf = (key: string) =>
    waits.get(key) ?? waits.set(key, Promise.withResolvers()).get(key)!;
  const watch = (
    path: string,
    doneAs: (object: any) => string | false | undefined,
  ) =>
    kube.watch(path, `${FLOORS}app`, object => {
      const name = doneAs(object);
      if (name) waitOf(`${object.metadata.namespace}/${name}`).resolve();
    });
  const stops = [
    await watch(
      '/apis/apps/v1/deployments',
      ({ spec, status }) =>
        status.availableReplicas === spec.replicas && 'deployed',
    ),
  ];
  if (steps.length > 1)
    stops.push(
      await watch(
        '/api/v1/pods',
        ({ metadata, status }) =>
          status.phase === 'Succeeded' && metadata.ownerReferences[0].name,
      ),
    );
  const scripts = apps.map(app => {
    const copy = (original: string) =>
      original.replaceAll(model, app).replaceAll(OURS, FLOORS);
    return steps.map(step => ({
      requests: step.map(({ method, path, body }) => ({
        method,
        path: copy(path),
        body: copy(body!),
      })),
      done: waitOf(
        `${namespaceOf(app)}/${step[0].method === 'POST' ? JSON.parse(step[0].body!).metadata.name : 'deployed'}`,
      ).promise,
    }));
  });
  await untilMachineIsQuiet();

  const started = Date.now();
  await eachOf(scripts, async script => {
    for (const [index, { requests }] of script.entries()) {
      await script[index - 1]?.done;
      await Promise.all(
        requests.map(({ method, path, body }) =>
          kube.send(
            method,
            path,
            body,
            method === 'PATCH' ? 'application/apply-patch+yaml' : undefined,
          ),
        ),
      );
    }
  });
  await Promise.all(scripts.map(script => script.at(-1)!.done));
  const took = Date.now() - started;
  for (const stop of stops) stop();
  return took;
}
