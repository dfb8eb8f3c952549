import { StepDelay, StepFailure } from '@throughline/backstage-plugin-node';
import type { Namespace } from '../../kubernetes/Namespace';
import type { NamespaceObjects } from '../../kubernetes/NamespaceObjects';
import { hasCode } from '../../model/errors/KubernetesError';
import type {
  ClaimFacts,
  ClaimVerdict,
  FoundNamespace,
  NamespaceClaim,
  Refusal,
} from '../../model/namespaces';
import type { Rollout } from '../../model/rollouts/types';
import type { Clock } from '../../runtime/Clock';
import { examineClaim, type ClaimServices } from './examineClaim';
import { explainRefusal } from './explainRefusal';
import { judgeClaim, marksFor, needsClaim } from './judgeClaim';

type Services = ClaimServices & { clock: Clock };
type Claimant = Pick<Rollout, 'app' | 'stage' | 'release' | 'target'>;

/** The rollout's namespace. Nothing is created in it unless it is still the one that the app has claimed. */
export function claimedNamespace(
  services: Services,
  rollout: Claimant,
): Namespace {
  return services.clusters.namespace(rollout.target, known =>
    claimNamespace(services, rollout, known),
  );
}

/**
 * Throws unless the app may use the rollout's namespace, which is created if need be. Safe to repeat.
 * `known`: what the server has just said of it.
 */
export async function claimNamespace(
  services: Services,
  rollout: Claimant,
  known?: 'missing',
): Promise<void> {
  const { store, clusters } = services;
  const { app, stage, target } = rollout;
  if (!needsClaim(target)) return;
  const objects = clusters.namespaceObjects(target.cluster);
  const own = await store.namespaceClaims.find({ ...target, app });
  if (own && !known && isUpToDate(own, await objects.watched(target.namespace)))
    return;
  // Whoever put the Application there may deploy there. That earns no claim, which would let a repo in too.
  const { snapshot } = await store.releases.get(app, rollout.release);
  if (snapshot.application?.stage === stage) return;

  const found = known ?? (await objects.read(target.namespace));
  if (own && typeof found === 'object' && isUpToDate(own, found)) return;
  const { facts, verdict } = await examineClaim(services, rollout, found);
  await record(services, {
    ...facts,
    found: await provide(objects, facts, verdict),
  });
}

/** The namespace to claim, created if the verdict calls for that. Throws a refusal. */
async function provide(
  objects: NamespaceObjects,
  facts: ClaimFacts,
  verdict: ClaimVerdict,
): Promise<FoundNamespace> {
  if (verdict === 'use') return facts.found;
  if (verdict === 'create') return create(objects, facts);
  if (verdict.cause !== 'unreadable' || !facts.applicant.target.createNamespace)
    throw errorOf(verdict, facts);
  // One that cannot be read may be missing, and then only creating it tells.
  return create(objects, facts).catch(error => {
    throw hasCode(error, 403) ? errorOf(verdict, facts) : error;
  });
}

function isUpToDate(
  claim: NamespaceClaim,
  found: FoundNamespace | undefined,
): boolean {
  return (
    claim.state === 'held' &&
    typeof found === 'object' &&
    found.uid === claim.uid
  );
}

/** Before the claim is stored: of two that create it only one succeeds, and its marks outlive a crash. */
async function create(
  objects: NamespaceObjects,
  facts: ClaimFacts,
): Promise<FoundNamespace> {
  const { namespace } = facts.applicant.target;
  return (
    (await objects.create(namespace, marksFor(facts))) ??
    objects.read(namespace)
  );
}

/** Judges again under the lock, since another app may have been quicker. */
function record({ store, clock }: Services, facts: ClaimFacts): Promise<void> {
  const { app, target } = facts.applicant;
  const { cluster, namespace } = target;
  const uid = typeof facts.found === 'object' ? facts.found.uid : undefined;
  return store.transaction(async ({ apps, namespaceClaims }) => {
    // Storing the claim waits for the app's row, and that must not happen with the namespace locked.
    await apps.lock(app);
    await namespaceClaims.lock(namespace);
    const claims = await namespaceClaims.on(namespace);
    const verdict = judgeClaim({ ...facts, claims });
    if (typeof verdict === 'object') throw errorOf(verdict, facts);
    if (verdict === 'create')
      throw new StepDelay(`waiting to create namespace ${namespace}`);
    const isHeld = claims.some(
      claim =>
        claim.app === app &&
        claim.cluster === cluster &&
        claim.state === 'held',
    );
    // A claim that forgot its uid would fit the next namespace of that name.
    if (uid !== undefined || !isHeld)
      await namespaceClaims.put({
        cluster,
        namespace,
        app,
        uid,
        since: clock.now(),
      });
  });
}

function errorOf(refusal: Refusal, facts: ClaimFacts): Error {
  const { found, applicant } = facts;
  if (typeof found === 'object' && found.deletionTimestamp)
    return new StepDelay(
      `waiting for the old namespace ${applicant.target.namespace} to be deleted`,
    );
  const { message, fix } = explainRefusal(refusal, facts);
  return new StepFailure(`${message}. ${fix}. Then retry the rollout`);
}
