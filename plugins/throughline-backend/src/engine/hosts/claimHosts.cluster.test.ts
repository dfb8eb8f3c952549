import {
  parseSource,
  resolvePlatform,
} from '@throughline/backstage-plugin-spec';
import type { Knex } from 'knex';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { pipelinesOf } from '../../__testUtils__/pipelinesOf';
import {
  databases,
  ENGINES,
  openStore,
} from '../../database/__testUtils__/engines';
import { FORMAT } from '../../database/format';
import type { Store } from '../../database/Store';
import type { AppEntity } from '../../model/apps';
import type { Snapshot } from '../../model/releases/types';
import { targetOf } from '../promotion/targetOf';
import { renderRelease } from '../rendering/renderRelease';
import { claimHosts, freeOtherHosts } from './claimHosts';
import { rehearseHosts } from './rehearseHosts';

const MIGRATION = '20261230200000_host_claims.js';
const migrations = { directory: join(__dirname, '../../../migrations') };
const SNIPPET = 'nginx.ingress.kubernetes.io/configuration-snippet';

const pipelines = pipelinesOf({
  platform: { ingressSuffixes: ['{{ namespace }}.apps.io'] },

  pipelines: {
    default: {
      stages: [
        ['dev', 'one'],
        ['hardening', 'one'],
        ['prod', 'two'],
      ].map(([name, cluster]) => ({
        name,
        cluster,
        namespace: '{{ app }}-{{ stage }}',
      })),
    },
  },
});

function snapshotOf(app: string, spec: object): Snapshot {
  const content = stringify({ version: 3, ...spec });
  const { definition } = parseSource([{ path: 'api.yaml', content }], { app });
  return {
    definition: definition!,
    workloads: [{ name: 'api', image: 'api:1' }],
    artifacts: {},
    metadata: {},
  };
}
const hostIn = (host: string, ...stages: string[]) => ({
  stages: Object.fromEntries(
    stages.map(stage => [stage, { ingress: [{ host }] }]),
  ),
});
const use = (host: string) => ({ host, paths: ['/'], fiaas: false });

describe.each(ENGINES)('in %s', engine => {
  let knex: Knex;
  let store: Store;
  beforeAll(async () => {
    knex = await databases.init(engine);
    store = await openStore(knex);
  }, 60_000);
  beforeEach(() => knex('apps').delete());

  async function register(app: string) {
    const entity = { kubernetesId: app, tags: [] } as unknown as AppEntity;
    await store.apps.claim(app, entity);
    return (await store.apps.find(app))!;
  }

  /** Why the release is refused, or nothing. */
  async function cut(app: string, spec: object, previous?: object) {
    await register(app);
    const { problems } = await store.transaction(async transaction =>
      rehearseHosts(
        transaction,
        await transaction.apps.lock(app),
        snapshotOf(app, spec),
        { pipelines, previous: previous && snapshotOf(app, previous) },
      ),
    );
    return problems.map(({ message, fix }) => `${message} ${fix}`).join('\n');
  }

  async function serve(app: string, stage: string, ...hosts: string[]) {
    await register(app);
    const platform = resolvePlatform();
    return claimHosts(
      store,
      { app, stage, cluster: 'one', namespace: app, platform },
      hosts.map(use),
      { serving: [], keptPatterns: [], confirm: async () => {} },
    );
  }

  it.each([
    ['one host', () => ['a.shop.io']],
    ['a host and its wildcard', (n: number) => [n ? 'a.shop.io' : '*.shop.io']],
    [
      'two hosts in either order',
      (n: number) => (n % 2 ? ['a.io', 'b.io'] : ['b.io', 'a.io']),
    ],
  ])('of eight apps that want %s at once, one wins', async (_, hostsOf) => {
    const apps = Array.from({ length: 8 }, (__, n) => `app${n}`);
    for (const app of apps) await register(app);
    const refusals = await Promise.all(
      apps.map((app, n) => serve(app, 'dev', ...hostsOf(n))),
    );
    expect(refusals.filter(refusal => !refusal)).toHaveLength(1);
  });

  it('of two releases that are cut together with one host, one is refused', async () => {
    const refusals = await Promise.all(
      ['a', 'b'].map(app => cut(app, hostIn('shop.io', 'prod'))),
    );
    expect(refusals.sort()).toEqual([
      '',
      expect.stringMatching(/shop.io belongs to the app . in stage prod/),
    ]);
  });

  it('refuses a top-level host, and reserves nothing', async () => {
    expect(await cut('shop', { ingress: [{ host: 'shop.io' }] })).toContain(
      'by the stages dev, hardening, prod at once',
    );
    expect(await store.hostClaims.of({ app: 'shop' })).toEqual([]);
  });

  it('lets two stages state one host only in different clusters', async () => {
    expect(await cut('shop', hostIn('shop.io', 'dev', 'hardening'))).toContain(
      'belongs to the app shop in stage hardening',
    );
    expect(await cut('shop', hostIn('shop.io', 'hardening', 'prod'))).toBe('');
  });

  it("keeps prod's host from the cut until a release drops it", async () => {
    expect(await cut('shop', hostIn('shop.io', 'prod'))).toBe('');
    expect(await serve('other', 'dev', 'free.io', 'shop.io')).toContain(
      'belongs to the app shop',
    );
    expect(await store.hostClaims.of({ app: 'other' })).toEqual([]);
    expect(await cut('shop', {})).toBe('');
    expect(await serve('other', 'dev', 'shop.io')).toBeUndefined();
  });

  it('moves a host to another stage once the first has succeeded without it', async () => {
    await serve('shop', 'dev', 'shop.io');
    expect(await cut('shop', hostIn('shop.io', 'hardening'))).toBe('');
    expect(await serve('shop', 'hardening', 'shop.io')).toContain('stage dev');
    await freeOtherHosts(store, { app: 'shop', stage: 'dev' }, []);
    expect(await serve('shop', 'hardening', 'shop.io')).toBeUndefined();
  });

  describe('after the upgrade', () => {
    const older = hostIn('gone.io', 'dev');
    const running = {
      ingress: [{ host: 'shop.io' }],
      annotations: { ingress: { [SNIPPET]: 'gzip on;' } },
      tolerations: [{ operator: 'Exists' }],
    };

    beforeEach(async () => {
      await knex.migrate.down({ ...migrations, name: MIGRATION });
      const app = await register('shop');
      const [dev, hardening] = pipelines.stagesOf('default', 'shop')!;
      await knex('releases').insert({
        app: 'shop',
        id: 1,
        created_at: 0,
        cause: 'source',
        format: FORMAT,
        snapshot: JSON.stringify(snapshotOf('shop', running)),
      });
      const history = [
        [dev, older, 'Succeeded'],
        [dev, running, 'Succeeded'],
        [hardening, running, 'Succeeded'],
        [dev, hostIn('half.io', 'dev'), 'Failed'],
      ] as const;
      for (const [sequence, [stage, spec, state]] of history.entries()) {
        const key = { app: 'shop', stage: stage.name };
        const target = targetOf(app, stage);
        const snapshot = snapshotOf('shop', spec);
        const objects = renderRelease({ ...key, target, snapshot });
        await knex('rollouts').insert({
          ...key,
          id: `r${sequence}`,
          sequence,
          release: 1,
          state,
          reason: '',
          trace_id: '',
          span_id: '',
          created_at: 0,
          target: JSON.stringify(target),
          links: '[]',
          format: FORMAT,
          steps: '{}',
          plan: JSON.stringify({ workloads: [{ objects }] }),
        });
      }
      for (const [name, id] of [
        ['dev', 'r3'],
        ['hardening', 'r2'],
      ])
        await knex('stages').insert({
          app: 'shop',
          name,
          rollout_id: id,
          cluster: 'one',
          busy: false,
          revision: 1,
          lease_until: 0,
          memory: '{}',
          format: FORMAT,
        });
      await knex.migrate.up({ ...migrations, name: MIGRATION });
    });

    it('nobody takes a host that may be served', async () => {
      expect(await serve('other', 'dev', 'shop.io')).toContain('app shop');
      expect(await serve('other', 'dev', 'half.io')).toContain('app shop');
      expect(await serve('other', 'dev', 'gone.io')).toBeUndefined();
    });

    it('the next release keeps its host, snippet and toleration', async () => {
      expect(await cut('shop', running, running)).toBe('');
      for (const stage of ['dev', 'hardening'])
        expect(await serve('shop', stage, 'shop.io')).toBeUndefined();
    });

    it('a changed snippet is closed, and so is the same one to another app', async () => {
      const changed = { annotations: { ingress: { [SNIPPET]: 'gzip off;' } } };
      expect(await cut('shop', changed, running)).toContain('is closed');
      expect(await cut('other', running)).toContain('is closed');
    });
  });
});
