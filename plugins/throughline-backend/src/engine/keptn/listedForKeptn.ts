import type { CheckLists } from '../../model/rollouts/checkLists';

type Pairs = Record<string, string>;
type Marked = { labels?: Pairs; annotations?: Pairs } | undefined;

export interface MarkedWorkload {
  object: { metadata: Marked };
  template: { metadata?: Marked };
}

/** The checks that Keptn itself reads from a workload. It knows none of our keys, and reads less of its own than we do. */
export function listedForKeptn({
  object,
  template,
}: MarkedWorkload): CheckLists {
  const sides = [template.metadata, object.metadata];
  const naming = sides.findIndex(
    side =>
      valueOf(side, 'keptn.sh/workload') ??
      valueOf(side, 'app.kubernetes.io/name'),
  );
  // Where the pod template names the workload, Keptn ignores the object. Otherwise the object wins.
  const read = sides.slice(0, naming + 1).reverse();
  const listOf = (key: string) =>
    read
      .map(side => valueOf(side, `keptn.sh/${key}`))
      .find(Boolean)
      ?.split(',')
      .map(name => name.trim());
  return {
    preDeploymentTasks: listOf('pre-deployment-tasks'),
    preDeploymentEvaluations: listOf('pre-deployment-evaluations'),
    postDeploymentTasks: listOf('post-deployment-tasks'),
    postDeploymentEvaluations: listOf('post-deployment-evaluations'),
  };
}

function valueOf(side: Marked, key: string): string | undefined {
  return side?.annotations?.[key] || side?.labels?.[key] || undefined;
}
