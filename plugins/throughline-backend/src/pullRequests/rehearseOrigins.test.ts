import { ConfigReader } from '@backstage/config';
import { ScmIntegrations } from '@backstage/integration';
import { targetWith } from '../__testUtils__/pipelinesOf';
import { GitHosts } from '../gitHosts/GitHosts';
import { planReleasePullRequests } from './planReleasePullRequests';
import { rehearseOrigins } from './rehearseOrigins';

const ACME = 'https://github.com/acme';
const entity: any = { source: `url:${ACME}/shop/tree/main/.throughline` };
const api = { name: 'api', origin: `${ACME}/api`, image: 'i:1', commit: 'a1' };
const release: any = { definition: { workloads: [api] }, workloads: [api] };
const ofApplication = { ...release, application: { stage: 'prod' } };
const rules = {
  gitHosts: new GitHosts(ScmIntegrations.fromConfig(new ConfigReader({}))),
  settings: { allowedSources: [`${ACME}/*`] },
};
const placement = (snapshot: object, more = {}): any => ({
  stage: 'prod',
  snapshot,
  target: targetWith({ releasePullRequest: { base: 'main', ...more } }),
});
/** In a stage that has had no rollout yet. */
const plan = (snapshot: object, more = {}) =>
  planReleasePullRequests(
    {
      ...rules,
      store: {
        rollouts: { newest: async () => undefined },
        apps: { find: async () => ({ entity }) },
      },
    } as any,
    { rollout: placement(snapshot, more), snapshot } as any,
  );

it('accepts in a stage the origin that the cut accepted', async () => {
  expect(rehearseOrigins(entity, placement(release), rules)).toHaveLength(1);
  expect(rehearseOrigins(entity, placement(release), rules, release)).toEqual(
    [],
  );
  expect(await plan(release)).toMatchObject([{ repo: api.origin }]);
});

it('still obeys a list that the operator has set since', async () => {
  await expect(plan(release, { allowedOrigins: [] })).rejects.toThrow(
    'is not allowed',
  );
});

it("takes no origin on a FIAAS Application's word", async () => {
  await expect(plan(ofApplication)).rejects.toThrow('is not allowed');
  expect(
    rehearseOrigins(entity, placement(release), rules, ofApplication),
  ).toHaveLength(1);
});
