import type { RolloutState } from '@throughline/backstage-plugin-common';
import type { FiaasRecord } from '../../database/FiaasTable';
import type { ApiClient } from '../../kubernetes/ApiClient';
import { FIELD_MANAGER } from '../../kubernetes/fieldManager';
import { unlessMissing } from '../../model/errors/KubernetesError';
import { FIAAS_API_VERSION, type Application } from '../../model/fiaas';
import { pathOf } from '../../model/objects';
import { digest } from '../../runtime/digest';
import { statusName } from './statusName';
import type { IntakeServices } from './takeApplication';

// As many as FIAAS keeps.
const STATUSES_KEPT = 10;

const RESULTS: Record<RolloutState, Outcome['result']> = {
  Pending: 'INITIATED',
  Running: 'RUNNING',
  Succeeded: 'SUCCESS',
  Failed: 'FAILED',
  Superseded: 'FAILED',
  Aborted: 'FAILED',
};

interface Outcome {
  result: 'INITIATED' | 'RUNNING' | 'SUCCESS' | 'FAILED';
  logs: string[];
}

/** Brings an Application's statuses up to date with its rollouts, and writes only those that are behind. */
export async function reportStatus(
  services: IntakeServices,
  cluster: string,
  application: Application,
): Promise<void> {
  const { store, clusters, clock } = services;
  const { client } = clusters.open(cluster);
  const { uid, namespace } = application.metadata;
  const records = await store.fiaas.of(uid);
  for (const [index, record] of records.entries()) {
    // Forms that share a deployment id share a status, which tells of the newest.
    const speaks =
      records.findIndex(
        other => other.origin.deploymentId === record.origin.deploymentId,
      ) === index;
    const path = pathOf(
      'ApplicationStatus',
      namespace,
      statusName(record.app, record.origin.deploymentId),
    );
    if (index >= STATUSES_KEPT) {
      if (speaks) await unlessMissing(client.text({ method: 'DELETE', path }));
      await store.fiaas.remove(uid, record.sequence);
      continue;
    }
    // A pipeline has had its answer; only the newest is tried again.
    const isOver = index > 0 && /^(SUCCESS|FAILED)/.test(record.reported ?? '');
    let { reported } = record;
    // Again after each write, which may have replaced another replica's later one.
    while (speaks && !isOver) {
      const outcome = await outcomeOf(services, record);
      if (!outcome || summarise(outcome) === reported) break;
      // An apply, so that the labels and annotations that others put on a status stay.
      await client.text({
        method: 'PATCH',
        path,
        query: { fieldManager: FIELD_MANAGER, force: true },
        contentType: 'application/apply-patch+yaml',
        body: statusObject(application, record, outcome, clock.now()),
      });
      if (index === 0) await reportInline(client, application, record, outcome);
      reported = summarise(outcome);
      await store.fiaas.setReported(uid, record.sequence, reported);
    }
  }
}

function summarise({ result, logs }: Outcome): string {
  return `${result} ${digest(logs)}`;
}

async function outcomeOf(
  { store }: IntakeServices,
  { app, stage, release, origin, errors }: FiaasRecord,
): Promise<Outcome | undefined> {
  if (release === undefined) return { result: 'FAILED', logs: errors };
  const rollout = await store.rollouts.newest({ app, stage, release });
  // After a decommission, releases are numbered from 1 again.
  const [taken] = await store.releases.getMany(app, [release]);
  if (
    !rollout ||
    digest(taken?.snapshot.application?.origin ?? null) !== digest(origin)
  )
    return undefined;
  const logs = [`Release ${release} in ${stage}, trace ${rollout.traceId}`];
  return {
    result: RESULTS[rollout.state],
    logs: rollout.finishedAt === undefined ? logs : [...logs, rollout.reason],
  };
}

function statusObject(
  { metadata }: Application,
  { app, origin }: FiaasRecord,
  outcome: Outcome,
  now: number,
): object {
  return {
    apiVersion: FIAAS_API_VERSION,
    kind: 'ApplicationStatus',
    metadata: {
      name: statusName(app, origin.deploymentId),
      labels: {
        ...origin.additionalLabels.status,
        app,
        'fiaas/deployment_id': origin.deploymentId,
      },
      // In Python's form, which is what its readers parse.
      annotations: {
        ...origin.additionalAnnotations.status,
        'fiaas/last_updated': new Date(now)
          .toISOString()
          .replace('Z', '000+00:00'),
      },
      ownerReferences: [
        {
          apiVersion: FIAAS_API_VERSION,
          kind: 'Application',
          name: metadata.name,
          uid: metadata.uid,
          controller: true,
          blockOwnerDeletion: true,
        },
      ],
    },
    ...outcome,
  };
}

/** Where the CRD has no status subresource, there is nowhere to write it. */
async function reportInline(
  client: ApiClient,
  { metadata }: Application,
  record: FiaasRecord,
  { result, logs }: Outcome,
): Promise<void> {
  const status = {
    result,
    observedGeneration: record.generation,
    deployment_id: record.origin.deploymentId,
    logs: result === 'FAILED' ? logs : [],
  };
  await unlessMissing(
    client.text({
      method: 'PATCH',
      path: `${pathOf('Application', metadata.namespace, metadata.name)}/status`,
      query: { fieldManager: FIELD_MANAGER },
      contentType: 'application/merge-patch+json',
      body: { status },
    }),
  );
}
