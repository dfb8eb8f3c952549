import type { Knex } from 'knex';
import { join } from 'node:path';
import {
  pipelinesOf,
  registriesOf,
  targetWith,
} from '../../__testUtils__/pipelinesOf';
import {
  databases,
  ENGINES,
  openStore,
} from '../../database/__testUtils__/engines';
import { FORMAT } from '../../database/format';
import type { Store } from '../../database/Store';
import { claimNamespace } from './claimNamespace';

const MIGRATION = '20261230100000_namespace_claims.js';
const directory = join(__dirname, '../../../migrations');
const pipelines = pipelinesOf({
  pipelines: {
    default: {
      stages: ['main', 'alias'].map(cluster => ({
        name: cluster,
        cluster,
        namespace: '{{ owner }}',
        namespaceAccess: 'unclaimed',
      })),
    },
  },
});

/** `columns` are those of a release that a database from before format 2 lacks. */
async function addApp(
  knex: Knex,
  app: string,
  columns: object = { format: FORMAT },
) {
  const json = { entity: '{}', source: '{}' };
  await knex('apps').insert({
    name: app,
    life: 'active',
    revision: 1,
    ...json,
  });
  await knex('releases').insert({
    app,
    id: 1,
    created_at: 0,
    cause: 'source',
    snapshot: '{}',
    ...columns,
  });
}

/** The database is real. The cluster is a stand-in with one namespace, and two names. */
function setUp(store: Store) {
  const found = { uid: 'u1', creationTimestamp: '2020-01-01T00:00:00Z' };
  const objects = {
    watched: async () => found,
    read: jest.fn(async () => found),
  };
  const services = {
    store,
    pipelines,
    registries: registriesOf(),
    clusters: { namespaceObjects: () => objects } as any,
    clock: { now: Date.now },
  };
  const claim = (app: string, cluster = 'main') =>
    claimNamespace(services, {
      app,
      stage: cluster,
      release: 1,
      target: targetWith({ cluster, namespace: 'team' }),
    });
  return { claim, read: objects.read };
}

describe.each(ENGINES)('on %s', engine => {
  it('gives a namespace to one of many apps at once, and to no later app of that name', async () => {
    const knex = await databases.init(engine);
    const store = await openStore(knex);
    const { claim, read } = setUp(store);
    const apps = [...'abcdefgh'];
    for (const app of apps) await addApp(knex, app);

    const outcomes = await Promise.allSettled(
      apps.map((app, index) => claim(app, index % 2 ? 'main' : 'alias')),
    );
    const [winner, ...others] = await store.namespaceClaims.on('team');
    expect(others).toEqual([]);
    expect(
      outcomes.flatMap(outcome =>
        outcome.status === 'rejected' ? outcome.reason.message : [],
      ),
    ).toEqual(
      Array(7).fill(expect.stringContaining(`belongs to ${winner.app}`)),
    );

    read.mockClear();
    await claim(winner.app, winner.cluster);
    expect(read).not.toHaveBeenCalled();

    await store.apps.remove((await store.apps.find(winner.app))!);
    await addApp(knex, winner.app);
    await expect(claim(winner.app)).rejects.toThrow(
      `an earlier app named ${winner.app}`,
    );
  });

  it('gives apps at the upgrade the namespaces that they were at work in', async () => {
    const knex = await databases.init(engine);
    const [, pending] = await knex.migrate.list({ directory });
    for (const { file: name } of pending)
      if (name < MIGRATION) await knex.migrate.up({ name, directory });
    const histories: Record<string, Array<[string, string, object?]>> = {
      moved: [
        ['Succeeded', 'older'],
        ['Succeeded', 'old'],
        ['Failed', 'new', { writtenAt: 1 }],
      ],
      migrating: [['Running', 'running']],
      checked: [['Failed', 'checked', { attempts: [{ job: 'j', uid: 'u' }] }]],
      refused: [['Failed', 'refused', { reason: 'it has "uid": 1' }]],
      waiting: [['Pending', 'waiting']],
    };
    for (const [app, history] of Object.entries(histories)) {
      await addApp(knex, app, {});
      await knex('rollouts').insert(
        history.map(([state, namespace, steps = {}], sequence) => ({
          id: `${app}${sequence}`,
          app,
          sequence,
          stage: 'dev',
          release: 1,
          state,
          reason: '',
          trace_id: '',
          span_id: '',
          created_at: 0,
          links: '[]',
          steps: JSON.stringify(steps),
          target: JSON.stringify({
            driver: 'apply',
            cluster: 'main',
            namespace,
          }),
        })),
      );
      await knex('stages').insert({
        app,
        name: 'dev',
        rollout_id: `${app}${history.length - 1}`,
        cluster: 'main',
        busy: false,
        revision: 1,
        lease_until: 0,
        memory: '{}',
      });
    }

    await knex.migrate.up({ name: MIGRATION, directory });
    expect(
      await knex('namespace_claims').orderBy('namespace').pluck('namespace'),
    ).toEqual(['checked', 'new', 'old', 'running']);
  });
});
