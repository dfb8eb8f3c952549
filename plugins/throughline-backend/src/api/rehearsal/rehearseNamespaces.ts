import type { RehearsalFinding } from '@throughline/backstage-plugin-common';
import {
  examineClaim,
  type ClaimServices,
} from '../../engine/namespaces/examineClaim';
import { explainRefusal } from '../../engine/namespaces/explainRefusal';
import { needsClaim } from '../../engine/namespaces/judgeClaim';
import { targetOf } from '../../engine/promotion/targetOf';
import type { App } from '../../model/apps';
import type { Stage } from '../../model/pipelines';
import { messageOf } from '../../runtime/messageOf';
import { withDeadline } from '../../runtime/withDeadline';

const CLUSTER_MS = 10_000;

interface Asker {
  app: App;
  /** Whether the caller may hear of another app. */
  mayName(app: string): Promise<boolean>;
}

/** The stages that would refuse the app their namespace today. */
export async function rehearseNamespaces(
  services: ClaimServices,
  asker: Asker,
  stages: Stage[],
): Promise<RehearsalFinding[]> {
  const findings = await Promise.all(
    stages
      .filter(stage => needsClaim(stage) && !stage.fiaasApplications)
      .map(stage =>
        withDeadline(
          `Cluster ${stage.cluster}`,
          CLUSTER_MS,
          examineStage(services, asker, stage),
        ).catch((error): RehearsalFinding => ({
          subject: 'namespace',
          severity: 'warning',
          message: `The namespace of ${stage.name} could not be checked: ${messageOf(error)}`,
          fix: 'The rollout there checks it again.',
        })),
      ),
  );
  return findings.flatMap(finding => finding ?? []);
}

async function examineStage(
  services: ClaimServices,
  { app, mayName }: Asker,
  stage: Stage,
): Promise<RehearsalFinding | undefined> {
  const target = targetOf(app, stage);
  const objects = services.clusters.namespaceObjects(target.cluster);
  const { facts, verdict } = await examineClaim(
    services,
    { app: app.name, stage: stage.name, target },
    (await objects.watched(target.namespace)) ??
      (await objects.read(target.namespace)),
  );
  if (typeof verdict !== 'object') return undefined;
  const { message, fix } = explainRefusal(
    verdict.cause === 'taken' && !(await mayName(verdict.by))
      ? { ...verdict, by: 'another app' }
      : verdict,
    facts,
  );
  // There is time to create a later stage's namespace before a release gets that far.
  const canWait =
    stage.after.length > 0 &&
    (verdict.cause === 'missing' || verdict.cause === 'unreadable');
  return {
    subject: 'namespace',
    severity: canWait ? 'warning' : 'error',
    message: `${app.name} cannot enter ${stage.name}. ${message}.`,
    fix: `${fix}.`,
  };
}
