import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { inRepo } from './paths';

const backend = (path: string) => `plugins/throughline-backend/src/${path}`;
const spec = (path: string) => `plugins/throughline-spec/src/${path}`;
const uses = (path: string) => `import { a } from '${path}';`;
const usesType = (path: string) => `import type { A } from '${path}';`;

/** Each file breaks the one rule that it names. */
const BROKEN = [
  [
    'backend-engine-imports-upward',
    backend('engine/type.ts'),
    usesType('../api/a'),
  ],
  [
    'backend-engine-imports-upward',
    backend('engine/inline.ts'),
    "type A = import('../api/a').A;",
  ],
  [
    'backend-config-imports-upward',
    backend('config/again.ts'),
    "export * from '../database/a';",
  ],
  [
    'backend-drivers-imports-sideways',
    backend('drivers/git/b.ts'),
    uses('../gitOps/a'),
  ],
  [
    'backend-drivers-imports-sideways',
    backend('checks/task/b.ts'),
    usesType('../../pullRequests/a'),
  ],
  [
    'backend-database-imports-sideways',
    backend('kubernetes/b.ts'),
    uses('../database/a'),
  ],
  ['backend-bypasses-registry', backend('api/b.ts'), uses('../drivers/git/a')],
  [
    'backend-bypasses-registry',
    backend('workloads/kinds/b.ts'),
    uses('./job/a'),
  ],
  [
    'backend-imports-other-workload-kind',
    backend('workloads/kinds/cronJob/b.ts'),
    uses('../job/a'),
  ],
  [
    'backend-imports-other-workload-kind',
    backend('drivers/git/c.ts'),
    uses('../../workloads/kinds/job/a'),
  ],
  [
    'backend-model-imports-io',
    backend('model/disk.ts'),
    uses('node:fs/promises'),
  ],
  ['backend-model-imports-io', backend('model/sql.ts'), usesType('knex')],
  [
    'backend-model-imports-client',
    backend('model/client.ts'),
    usesType('@kubernetes/client-node') + uses('@kubernetes/client-node'),
  ],
  ['backend-file-on-no-floor', backend('utils/a.ts'), ''],
  ['backend-file-on-no-floor', backend('loose.ts'), ''],
  ['backend-file-on-no-floor', backend('drivers/shared.ts'), ''],
  [
    'backend-imports-tests',
    backend('engine/fake.ts'),
    uses('../__testUtils__/a'),
  ],
  ['spec-lint-imports-upward', spec('lint/b.ts'), usesType('../formats/a')],
  ['spec-file-on-no-floor', spec('helpers/a.ts'), ''],
  ['cycle', 'packages/cli/src/one.ts', usesType('./two')],
  ['import-not-found', 'packages/cli/src/lost.ts', uses('./nowhere')],
];

const SOUND = {
  [backend('plugin.ts')]: uses('./drivers/git/a') + uses('./wiring/a'),
  [backend('wiring/a.ts')]:
    uses('../pullRequests/a') + uses('../workloads/kinds/job/a'),
  [backend('api/a.ts')]: uses('../database/a'),
  [backend('drivers/git/a.ts')]: uses('./remote/a'),
  [backend('drivers/git/remote/a.ts')]: uses('../../../workloads/a'),
  [backend('drivers/gitOps/a.ts')]: '',
  [backend('pullRequests/a.ts')]: '',
  [backend('workloads/a.ts')]: '',
  [backend('workloads/kinds/job/a.ts')]: uses('./b') + uses('../../a'),
  [backend('workloads/kinds/job/b.ts')]: '',
  [backend('database/a.ts')]: uses('knex'),
  [backend('model/a.ts')]:
    uses('node:crypto') + uses('luxon') + usesType('@kubernetes/client-node'),
  [backend('model/a.test.ts')]: uses('node:fs') + uses('../drivers/git/a'),
  [backend('__testUtils__/a.ts')]: uses('../drivers/git/a'),
  [spec('formats/a.ts')]: '',
  'packages/cli/src/two.ts': uses('./one'),
  'node_modules/knex/index.js': '',
  'node_modules/luxon/index.js': '',
  'node_modules/@kubernetes/client-node/package.json':
    '{ "main": "dist/index.js" }',
  'node_modules/@kubernetes/client-node/dist/index.js': '',
};

describe('the import rules', () => {
  let tree: string;
  let result: { status: number | null; stdout: string };

  beforeAll(() => {
    tree = mkdtempSync(join(tmpdir(), 'import-rules-'));
    const files = [
      ...Object.entries(SOUND),
      ...BROKEN.map(row => row.slice(1)),
    ];
    for (const [path, text] of files) {
      mkdirSync(dirname(join(tree, path)), { recursive: true });
      writeFileSync(join(tree, path), text);
    }
    result = spawnSync(
      process.execPath,
      [inRepo('scripts/lintImports.mjs'), 'packages', 'plugins'],
      { cwd: tree, encoding: 'utf8', env: { NO_COLOR: '1' } },
    );
  });
  afterAll(() => rmSync(tree, { recursive: true }));

  it('name each file that breaks one, and no other', () => {
    const found = [...result.stdout.matchAll(/error ([\w-]+): (\S+)/g)];
    expect(found.map(([, rule, path]) => `${rule} ${path}`).sort()).toEqual(
      BROKEN.map(([rule, path]) => `${rule} ${path}`).sort(),
    );
  });

  it('fail the command, and say what to do', () => {
    expect(result.status).toBe(1);
    expect(result.stdout.replace(/\s+/g, ' ')).toContain(
      'Move what is needed down to the floor of engine or below',
    );
  });
});
