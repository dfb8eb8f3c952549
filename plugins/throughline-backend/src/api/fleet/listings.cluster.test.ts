import { mockCredentials, mockServices } from '@backstage/backend-test-utils';
import { appReadPermission } from '@throughline/backstage-plugin-common';
import * as fc from 'fast-check';
import type { Knex } from 'knex';
import { pipelinesOf } from '../../__testUtils__/pipelinesOf';
import {
  databases,
  ENGINES,
  openStore,
} from '../../database/__testUtils__/engines';
import { FORMAT } from '../../database/format';
import { Store } from '../../database/Store';
import { askToContinue } from '../../model/canary/concludeStep';
import { Authorizer } from '../Authorizer';
import { fleetOperations } from '../fleetOperations';
import { appConditions, appRules } from '../permissions';
import { statesOf } from './__testUtils__/statesOf';
import { summarize } from './summarize';

const stageNamed = (name: string) => ({
  name,
  cluster: 'local',
  namespace: `{{ app }}-${name}`,
});
const pipelines = pipelinesOf({
  pipelines: { default: { stages: ['dev', 'prod'].map(stageNamed) } },
});
const OWNERS = [
  'group:default/a',
  'group:default/b',
  'group:default/Ä',
  'user:default/\ufffd',
  '',
];
const NAMES = [
  'a',
  'a-b',
  'a-z',
  'a1',
  'ab',
  'b',
  'b-a',
  'shop',
  'shop-2',
  'shops',
  'z',
  'z9',
];
const ODD = [
  '',
  '%',
  '_',
  'A',
  'a\0',
  "a'",
  'a"',
  '?',
  '\\',
  '{a,b}',
  'NULL',
  'GROUP:default/A',
  'user:default/\ud800',
];
const texts = (usual: string[]) =>
  fc.array(fc.constantFrom(...usual, ...usual, ...ODD), { maxLength: 5 });

const { conditions } = fc.letrec<{ conditions: unknown }>(tie => {
  const several = fc.array(tie('conditions'), { minLength: 1, maxLength: 3 });
  const rules: Record<keyof typeof appRules, fc.Arbitrary<unknown>> = {
    isOwner: texts(OWNERS).map(claims => appConditions.isOwner({ claims })),
    isApp: texts(NAMES).map(apps => appConditions.isApp({ apps })),
    isStage: texts(['dev']).map(stages => appConditions.isStage({ stages })),
  };
  return {
    conditions: fc.oneof(
      { maxDepth: 4 },
      fc.oneof(...Object.values(rules)),
      fc.record({ allOf: several }),
      fc.record({ anyOf: several }),
      fc.record({ not: tie('conditions') }),
    ),
  };
});

/** A service, so that both a policy and a token's limit can apply. */
function callerWith(store: Store, decision: object, apps?: string[]) {
  const getRuleByName = (name: string) =>
    Object.values(appRules).find(rule => rule.name === name);
  return new Authorizer(
    {
      store,
      auth: mockServices.auth(),
      permissions: { authorizeConditional: async () => [decision] },
      permissionsRegistry: { getPermissionRuleset: () => ({ getRuleByName }) },
    } as any,
    apps ? [{ subject: 'ci', apps }] : [],
  ).callerOf(mockCredentials.service('ci'));
}

/** Mostly `usual`, so that each cause of a state is often an app's only one. */
const seldom = <T>(usual: T, ...others: T[]) =>
  fc.oneof(
    { weight: 9, arbitrary: fc.constant(usual) },
    fc.constantFrom(...others),
  );
const anyStage = fc.record({
  pipeline: seldom('default', 'gone'),
  state: seldom(
    'Succeeded',
    'Failed',
    'Aborted',
    'Running',
    'Pending',
    'Superseded',
  ),
  earlier: seldom('Succeeded', 'Failed'),
  holds: fc.boolean(),
  health: seldom<string | undefined>(
    'healthy',
    'degraded',
    'unreachable',
    'progressing',
    undefined,
  ),
  release: seldom<number | null>(1, 2, null),
  has_workloads: seldom(true, false),
  has_left_behind: seldom(false, true),
});
const anyApp = fc.record({
  entity: fc.record({
    ref: seldom<string | undefined>('component:default/x', undefined),
    owner: fc.constantFrom(...OWNERS.slice(0, 2), undefined),
    source: seldom<string | undefined>('dir:.', undefined),
    missing: seldom(false, true),
  }),
  life: seldom('active', 'decommissioning', 'decommissioned'),
  source: fc.record({
    problems: seldom<object[]>(
      [],
      [{ severity: 'error' }],
      [{ severity: 'warning' }],
    ),
    awaited: seldom<object | undefined>(undefined, {
      workloads: [],
      artifacts: [],
    }),
    subscriptions: fc.constantFrom(undefined, []),
  }),
  following: seldom<object>(
    { note: '\0', seen: { trouble: {} } },
    { trouble: { since: 1 } },
  ),
  stages: fc.tuple(
    fc.option(anyStage),
    fc.option(anyStage),
    fc.option(anyStage, { freq: 2 }),
  ),
  keepsOld: seldom(false, true),
  paused: seldom<string | undefined>(undefined, 'dev', 'old'),
  waits: seldom<string | undefined>(undefined, 'approval', 'soak'),
  rejected: seldom<number | undefined>(undefined, 1, 2),
});
type AnyApp = typeof anyApp extends fc.Arbitrary<infer T> ? T : never;

async function insertApp(knex: Knex, store: Store, app: string, given: AnyApp) {
  const { entity, life, source, paused, waits, rejected } = given;
  await store.apps.claim(app, { tags: [], kubernetesId: app });
  await store.apps.update((await store.apps.find(app))!, {
    entity,
    life,
    source,
  } as any);
  await store.following.save(app, 0, given.following as any);
  for (const id of [1, 2])
    await store.releases.insert({
      app,
      id,
      createdAt: 0,
      cause: 'request',
      snapshot: {} as never,
    });
  for (const [at, one] of given.stages.entries()) {
    const stage = ['dev', 'prod', 'old'][at];
    if (!one || (stage === 'old' && !given.keepsOld)) continue;
    const { pipeline, state, earlier, holds, health, ...seen } = one;
    await knex('rollouts').insert(
      [earlier, state].map((each, n) => ({
        id: `${app}-${stage}-${n}`,
        app,
        stage,
        sequence: at * 2 + n,
        release: 1,
        state: each,
        reason: askToContinue({ app: holds ? app : 'other', stage }),
        trace_id: '',
        span_id: '',
        created_at: 0,
        links: '[]',
        steps: '{}',
        format: FORMAT,
        target: JSON.stringify({ pipeline, traits: { promotable: true } }),
      })),
    );
    await knex('stages').insert({
      app,
      name: stage,
      rollout_id: `${app}-${stage}-1`,
      cluster: 'local',
      busy: holds || ['Running', 'Pending'].includes(state),
      revision: 1,
      lease_until: 0,
      memory: '{}',
      format: FORMAT,
    });
    if (health)
      await knex('running').insert({
        app,
        stage,
        state: health,
        ...seen,
        reason: '',
        since: 0,
        seen_at: 0,
        stale: false,
        details: '{}',
        revision: 1,
      });
  }
  if (paused)
    await store.pauses.add(
      { app, stage: paused },
      { source: 'request', by: 'ann', since: 0 },
    );
  if (waits)
    await store.line.put(
      { app, stage: 'prod' },
      { release: 1, waits: [{ kind: waits }] } as any,
      undefined,
    );
  if (rejected)
    await store.marks.put(app, {
      kind: 'rejected',
      release: rejected,
      stage: '',
      by: 'ann',
      time: 0,
    });
}

describe.each(ENGINES)('listings on %s', engine => {
  it('have exactly the apps that the rules allow in memory', async () => {
    const store = await openStore(await databases.init(engine));
    for (const [at, name] of NAMES.entries()) {
      await store.apps.claim(name, {
        tags: [],
        kubernetesId: name,
        owner: OWNERS[0],
      });
      const app = (await store.apps.find(name))!;
      const owner = OWNERS[at % (OWNERS.length + 1)];
      if (at > 0)
        await store.apps.update(app, { entity: { ...app.entity, owner } });
    }
    const all = await store.apps.all();
    const expectAgreement = async (decision: object, limit?: string[]) => {
      const caller = callerWith(store, decision, limit);
      const mayRead = await caller.judge(appReadPermission);
      const listing = store.fleet
        .listing()
        .where(await caller.conditionOf(appReadPermission));
      expect((await listing.apps()).map(({ name }) => name)).toEqual(
        all
          .filter(app => mayRead(app))
          .map(({ name }) => name)
          .sort(),
      );
    };

    await fc.assert(
      fc.asyncProperty(
        seldom('CONDITIONAL', 'ALLOW', 'DENY'),
        conditions,
        fc.option(
          texts([...NAMES, '*', 'a*', 'A*', 'shop-*', '_*', '%*', 'a*b']),
          { nil: undefined, freq: 2 },
        ),
        (result, some, limit) =>
          expectAgreement({ result, conditions: some }, limit),
      ),
      { numRuns: 400 },
    );
    const many = Array.from({ length: 70_000 }, (_, n) => `z${n}`);
    await expectAgreement({
      result: 'CONDITIONAL',
      conditions: {
        allOf: [
          appConditions.isApp({ apps: many }),
          {
            anyOf: many
              .slice(0, 1100)
              .map(app => appConditions.isApp({ apps: [app] })),
          },
        ],
      },
    });
  });

  it('filter, page and count as the rows of the fleet read, also after the migration', async () => {
    const knex = await databases.init(engine);
    const store = await openStore(knex);
    await knex.transaction(async transaction => {
      const inside = new Store(transaction, 0);
      for (const [n, app] of (
        await fc.sample(anyApp, { numRuns: 200, seed: 1 })
      ).entries())
        await insertApp(
          transaction,
          inside,
          `${NAMES[n % NAMES.length]}-${n}`,
          app,
        );
    });
    const written = await knex('apps').orderBy('name');
    const migration = require('../../../migrations/20270103010000_fleet');
    await migration.down(knex);
    await migration.up(knex);
    expect(await knex('apps').orderBy('name')).toEqual(written);

    const apps = (await store.apps.all()).filter(
      ({ life }) => life !== 'decommissioned',
    );
    const rows = (await summarize(store, pipelines, apps)).sort((a, b) =>
      a.app < b.app ? -1 : 1,
    );
    const operations = fleetOperations({ store, pipelines } as any);
    const ask = (operation: string, query: object): Promise<any> =>
      operations[operation].list({
        query,
        visible: async () => store.fleet.listing(),
      } as any);
    const expectPages = async (query: object, expected: typeof rows) => {
      const items = [];
      let cursor: string | undefined;
      do {
        const page = await ask('listApps', { ...query, cursor, limit: 40 });
        expect([query, page.total]).toEqual([query, expected.length]);
        items.push(...page.items);
        cursor = page.nextCursor;
      } while (cursor);
      expect(items).toEqual(expected);
    };

    const fleet = await ask('getFleet', {});
    expect(fleet.states).toHaveLength(9);
    for (const { state, apps: count } of fleet.states) {
      const expected = rows.filter(row => statesOf(row).includes(state));
      expect(expected).not.toEqual([]);
      expect([state, count]).toEqual([state, expected.length]);
      await expectPages({ state }, expected);
    }
    const ownedBy = (owner: string) => rows.filter(row => row.owner === owner);
    const withoutEntity = rows.filter(({ entityRef }) => !entityRef);
    expect(fleet).toMatchObject({
      apps: rows.length,
      withoutEntity: withoutEntity.length,
      owners: OWNERS.slice(0, 2).map(owner => ({
        owner,
        apps: ownedBy(owner).length,
      })),
      stages: ['dev', 'prod', 'old'].map(stage => ({
        name: stage,
        apps: rows.filter(
          ({ stages, waiting }) =>
            stages?.some(({ name }) => name === stage) ||
            waiting?.some(one => one.stage === stage),
        ).length,
      })),
    });
    await expectPages({ hasEntity: false }, withoutEntity);
    await expectPages(
      { owner: 'Group:default/A', q: ' OP-' },
      ownedBy(OWNERS[0]).filter(({ app }) => app.includes('op-')),
    );
    for (const q of ['%', '_', '\0']) await expectPages({ q }, []);
    expect(
      (await store.fleet.listing().awaitingApproval())
        .map(({ app }) => app)
        .sort(),
    ).toEqual(
      rows
        .filter(({ waiting }) => waiting?.[0].waitingFor.includes('approval'))
        .map(({ app }) => app),
    );
    expect((await store.history.stamps()).size).toBeGreaterThan(100);
  });
});
