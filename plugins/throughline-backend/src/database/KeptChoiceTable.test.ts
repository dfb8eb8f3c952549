import { mockServices, TestDatabases } from '@backstage/backend-test-utils';
import { parseSource } from '@throughline/backstage-plugin-spec';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { connect } from './connect';

const databases = TestDatabases.create({ ids: ['SQLITE_3'] });
const migration = {
  directory: join(__dirname, '../../migrations'),
  name: '20261230200000_host_claims.js',
};
const ROLE = 'iam.amazonaws.com/role';

it('the upgrade keeps what releases state, in the stages that they state it for, with no rollout', async () => {
  const knex = await databases.init('SQLITE_3');
  const { store } = await connect(mockServices.database({ knex }), 20_000);
  await knex.migrate.down(migration);
  for (const app of ['shop', 'other'])
    await store.apps.claim(app, { tags: [], kubernetesId: app } as any);
  const specs = [
    {
      annotations: { pod: { [ROLE]: 'all' }, service: null },
      tolerations: [{ operator: 'Exists' }],
      ingress: [{ annotations: { 'a.io/snippet': 'gzip on;' } }],
    },
    {
      stages: {
        dev: {
          extensions: {
            secrets: { vault: { annotations: { [ROLE]: 'dev' } } },
          },
        },
        prod: {
          labels: { pod: { aadpodidbinding: 'prod' } },
          extensions: { strongbox: { iam_role: 'prod', groups: ['a'] } },
        },
      },
    },
  ];
  for (const [index, spec] of specs.entries()) {
    const content = stringify({ version: 3, ...spec });
    const { definition } = parseSource([{ path: 'api.yaml', content }], {
      app: 'shop',
    });
    await knex('releases').insert({
      app: 'shop',
      id: index + 1,
      created_at: 0,
      cause: 'source',
      snapshot: JSON.stringify({ definition }),
    });
  }
  await knex.migrate.up(migration);

  const keptIn = await store.keptChoices.of('shop');
  const everywhere = [
    `annotations ${ROLE}=all`,
    'annotations a.io/snippet=gzip on;',
    'tolerations *=*',
  ];
  expect(new Set(keptIn('hardening'))).toEqual(new Set(everywhere));
  expect(new Set(keptIn('dev'))).toEqual(
    new Set([...everywhere, `annotations ${ROLE}=dev`]),
  );
  expect(new Set(keptIn('prod'))).toEqual(
    new Set([
      ...everywhere,
      `annotations ${ROLE}=prod`,
      'labels aadpodidbinding=prod',
    ]),
  );
  expect((await store.keptChoices.of('other'))('prod')).toEqual([]);

  await store.keptChoices.remove('shop');
  expect((await store.keptChoices.of('shop'))('prod')).toEqual([]);
}, 60_000);
