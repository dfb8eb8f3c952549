import { mockServices } from '@backstage/backend-test-utils';
import { pipelinesOf, viaGit } from '../../__testUtils__/pipelinesOf';
import type { App } from '../../model/apps';
import { DriverCommits } from './DriverCommits';

const appOf = (name: string, owner: string): App => ({
  name,
  life: 'active',
  entity: {
    ref: `component:default/${name}`,
    owner: `group:default/${owner}`,
    tags: [],
    kubernetesId: name,
    source: `url:https://git.example.com/acme/deploy/tree/main/${name}`,
  },
  source: { problems: [] },
  revision: 1,
});

it("works out where an app's stages write only when the app has changed", async () => {
  const stage = {
    name: 'dev',
    cluster: 'local',
    namespace: '{{ app }}-dev',
    ...viaGit({ path: 'out/{{ owner }}/{{ app }}' }),
  };
  const pipelines = pipelinesOf({
    pipelines: { default: { stages: [stage] } },
  });
  const asked = jest.spyOn(pipelines, 'allStagesOf');
  const apps = [appOf('shop', 'payments'), appOf('cart', 'payments')];
  const standInCheckout = {
    fetchCommit: async () => {},
    objects: { differences: async () => ['out/search/cart/api.yaml'] },
  };
  const commits = new DriverCommits({
    pipelines,
    apps: { all: async () => apps },
    logger: mockServices.logger.mock(),
    gitHosts: { repo: () => ({}) } as any,
    checkouts: { use: (_: unknown, work: any) => work(standInCheckout) } as any,
  });
  const areOwn = () =>
    commits.areAllBetween(apps[0], 'a'.repeat(40), 'b'.repeat(40));

  expect(await areOwn()).toBe(false);
  apps[1] = appOf('cart', 'search');
  expect(await areOwn()).toBe(true);
  expect(asked.mock.calls.flat()).toEqual(['shop', 'cart', 'cart']);
});
