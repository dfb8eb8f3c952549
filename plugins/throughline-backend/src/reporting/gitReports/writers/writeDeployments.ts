import { UnknownCommit } from '../../../gitHosts/reports/repoReports';
import type { Deployment, EnvironmentReport } from '../../../model/hostReports';
import { environmentName } from '../wording';
import type { Writing } from './Writing';

interface Made {
  deployment: Deployment;
  /** Absent while it is not known whether the host has created it. */
  id?: number;
  /** Absent while it is not known what the host shows. */
  shown?: Deployment['state'];
}

interface Memory {
  made: Made[];
  lastId: number;
}

/** Writes an environment's deployments in their order, since a host takes the latest for what runs. */
export async function writeDeployments(
  report: EnvironmentReport,
  { host, written, remember }: Writing<Memory>,
): Promise<void> {
  const { deployments, isProduction } = report;
  const made = new Map(
    written?.made.map(each => [each.deployment.rollout, each]),
  );
  let lastId = written?.lastId ?? 0;
  const save = () => remember({ made: [...made.values()], lastId });
  const note = (entry: Made) => {
    made.set(entry.deployment.rollout, entry);
    lastId = Math.max(lastId, entry.id ?? 0);
    return save();
  };
  const write = async (deployment: Deployment) => {
    const known = made.get(deployment.rollout);
    if (known?.shown === deployment.state) return;
    const id =
      known?.id ??
      (await host.createDeployment(
        { name: environmentName(report), isProduction, lastId },
        deployment,
        { isRepeat: known !== undefined, begin: () => note({ deployment }) },
      ));
    await note({ deployment, id });
    await host.updateDeployment(id, deployment);
    await note({ deployment, id, shown: deployment.state });
  };

  for (const [rollout, { deployment }] of [...made]) {
    if (deployments.some(each => each.rollout === rollout)) continue;
    await write(outdated(deployment)).catch(unlessUnknown);
    made.delete(rollout);
    await save();
  }
  let refusal: UnknownCommit | undefined;
  for (const deployment of deployments) {
    // What came and went before the host heard of it is history, and is not replayed.
    const isPresent =
      deployment.state === 'deployed' ||
      (deployment === deployments.at(-1) && deployment.state !== 'inactive');
    if (isPresent || made.has(deployment.rollout))
      refusal = (await write(deployment).catch(unlessUnknown)) ?? refusal;
  }
  if (refusal) throw refusal;
}

export function hasDeployment(written: unknown): boolean {
  return (written as Memory).lastId > 0;
}

/** The end of a deployment that so many others have followed that the report lists it no more. */
function outdated(deployment: Deployment): Deployment {
  const description = 'Replaced by a later release';
  if (deployment.state === 'running')
    return { ...deployment, state: 'stopped', description };
  return deployment.state === 'deployed'
    ? { ...deployment, state: 'inactive', description }
    : deployment;
}

/** One commit that the repo lacks must not hold the later deployments up. */
function unlessUnknown(error: unknown): UnknownCommit {
  if (error instanceof UnknownCommit) return error;
  throw error;
}
