import type { DoctorFinding } from '@throughline/backstage-plugin-common';
import type { Pipelines } from '../../config/Pipelines';
import {
  examineClaim,
  isVouchedFor,
  type ClaimServices,
} from '../../engine/namespaces/examineClaim';
import { explainRefusal } from '../../engine/namespaces/explainRefusal';
import { judgeClaim, needsClaim } from '../../engine/namespaces/judgeClaim';
import { targetOf } from '../../engine/promotion/targetOf';
import type {
  Applicant,
  ClaimFacts,
  FoundNamespace,
} from '../../model/namespaces';
import type { AppOnPipeline } from './demandsOf';

/** Where namespaces cannot be watched, each takes a request. */
const NAMESPACES_READ = 200;
const FINDINGS_SHOWN = 20;

/** Which apps would be refused their namespaces in a cluster, and which share one that was not meant to be shared. */
export async function examineNamespaces(
  services: ClaimServices,
  cluster: string,
  apps: AppOnPipeline[],
): Promise<DoctorFinding[]> {
  const objects = services.clusters.namespaceObjects(cluster);
  const wanted = Map.groupBy(
    applicantsIn(services.pipelines, cluster, apps),
    ({ target }) => target.namespace,
  );
  const findings: DoctorFinding[] = [];
  let reads = 0;
  for (const [namespace, applicants] of wanted) {
    const found =
      (await objects.watched(namespace)) ??
      (++reads <= NAMESPACES_READ ? await objects.read(namespace) : undefined);
    if (found)
      findings.push(...(await examineNamespace(services, applicants, found)));
  }

  const shown = findings.slice(0, FINDINGS_SHOWN);
  if (findings.length > shown.length)
    shown.push(
      warning(
        `Cluster ${cluster} has ${findings.length - shown.length} more findings about namespaces`,
      ),
    );
  if (reads > NAMESPACES_READ)
    shown.push(
      warning(
        `Only ${NAMESPACES_READ} of ${reads} namespaces in cluster ${cluster} were examined for consent`,
      ),
    );
  return shown;
}

async function examineNamespace(
  services: ClaimServices,
  applicants: Applicant[],
  found: FoundNamespace,
): Promise<DoctorFinding[]> {
  const findings: DoctorFinding[] = [];
  const racing = new Set<string>();
  for (const applicant of applicants) {
    const { app, stage } = applicant;
    const { facts, verdict } = await examineClaim(services, applicant, found);
    if (typeof verdict === 'object') {
      const { message, fix } = explainRefusal(verdict, facts);
      findings.push(warning(`${app} cannot enter ${stage}. ${message}`, fix));
    } else if (facts.grant !== 'shared') {
      if (found === 'missing') racing.add(app);
      findings.push(...(await examineSharing(services, facts)));
    }
  }
  const { cluster, namespace } = applicants[0].target;
  if (racing.size > 1)
    findings.push(
      warning(
        `Namespace ${namespace} in cluster ${cluster} is wanted by ${[...racing].join(' and ')}, and only the first to get there will have it`,
        'Give the others another under throughline.apps, or set namespaceAccess: shared on the stage',
      ),
    );
  return findings;
}

/** An app keeps a namespace that it has, also where it would not be let in today. */
async function examineSharing(
  services: ClaimServices,
  facts: ClaimFacts,
): Promise<DoctorFinding[]> {
  const { applicant } = facts;
  const anew = judgeClaim({
    ...facts,
    claims: facts.claims.filter(
      ({ app, state }) => app !== applicant.app && state === 'held',
    ),
  });
  if (typeof anew !== 'object' || anew.cause !== 'taken') return [];
  if (await isVouchedFor(services, applicant)) return [];
  const { message, fix } = explainRefusal(anew, facts);
  return [
    warning(
      `${applicant.app} runs in ${applicant.stage} beside another app, with no consent. ${message} too`,
      fix,
    ),
  ];
}

function applicantsIn(
  pipelines: Pipelines,
  cluster: string,
  apps: AppOnPipeline[],
): Applicant[] {
  return apps
    .filter(({ app }) => app.life === 'active' && app.entity.source)
    .flatMap(({ app, pipeline }) =>
      (pipelines.stagesOf(pipeline, app.name) ?? [])
        .filter(
          stage =>
            stage.cluster === cluster &&
            needsClaim(stage) &&
            !stage.fiaasApplications,
        )
        .flatMap(stage => {
          try {
            const target = targetOf(app, stage);
            return [{ app: app.name, stage: stage.name, target }];
          } catch {
            // The app's own status says why it has no namespace there.
            return [];
          }
        }),
    );
}

function warning(message: string, fix?: string): DoctorFinding {
  return {
    area: 'clusters',
    status: 'warning',
    message: `${message}.`,
    fix: fix && `${fix}.`,
  };
}
