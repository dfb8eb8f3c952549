import type { Pipelines } from '../../config/Pipelines';
import type { Store } from '../../database/Store';
import type { Clusters } from '../../kubernetes/Clusters';
import type {
  Applicant,
  ClaimFacts,
  ClaimVerdict,
  FoundNamespace,
} from '../../model/namespaces';
import type { Registries } from '../registries/Registries';
import { grantOf } from './grantOf';
import { judgeClaim } from './judgeClaim';

export interface ClaimServices {
  store: Store;
  clusters: Clusters;
  pipelines: Pipelines;
  registries: Registries;
}

/** Without asking the stage's drivers to vouch. */
export async function factsOf(
  { store, pipelines, registries }: Omit<ClaimServices, 'clusters'>,
  applicant: Applicant,
  found: FoundNamespace,
): Promise<ClaimFacts> {
  return {
    applicant,
    found,
    grant: grantOf(pipelines, applicant),
    howToVouch: registries
      .driversOf(applicant.target)
      .flatMap(
        ({ driver, destination }) =>
          driver.vouching?.howTo(applicant, destination) ?? [],
      )
      .at(0),
    claims: await store.namespaceClaims.on(applicant.target.namespace),
  };
}

/** Gathers the facts, and judges them. It writes nothing, and reads nothing in the namespace. */
export async function examineClaim(
  services: ClaimServices,
  applicant: Applicant,
  found: FoundNamespace,
): Promise<{ facts: ClaimFacts; verdict: ClaimVerdict }> {
  const facts = await factsOf(services, applicant, found);
  if (typeof judgeClaim(facts) === 'object')
    facts.vouchedFor = await isVouchedFor(services, applicant);
  return { facts, verdict: judgeClaim(facts) };
}

/** Whether one of the stage's drivers has the owner's consent to the namespace. */
export async function isVouchedFor(
  { registries }: Pick<ClaimServices, 'registries'>,
  applicant: Applicant,
): Promise<boolean> {
  for (const { driver, destination } of registries.driversOf(applicant.target))
    if (await driver.vouching?.vouchesFor(applicant, destination)) return true;
  return false;
}
