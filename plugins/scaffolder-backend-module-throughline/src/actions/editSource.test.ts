import { readFileSync, symlinkSync } from 'node:fs';
import { createMockDirectory } from '@backstage/backend-test-utils';
import { parseSharedChecks } from '@throughline/backstage-plugin-spec';
import { parse, parseAllDocuments } from 'yaml';
import { runAction } from '../__testUtils__/runAction';
import { Workspace } from '../files/Workspace';
import { createAddCheckAction } from './addCheck';
import { createAddWorkloadAction } from './addWorkload';
import { createAnnotateEntityAction } from './annotateEntity';
import { createConvertAppAction } from './convertApp';

const directory = createMockDirectory();
const ACTIONS = {
  check: createAddCheckAction({
    shared: parseSharedChecks([
      {
        apiVersion: 'throughline.dev/v1',
        kind: 'Task',
        metadata: { name: 'scan' },
        spec: { container: { image: 'scan:1' } },
      },
    ]).checks,
  }),
  workload: createAddWorkloadAction(),
  annotate: createAnnotateEntityAction(),
  convert: createConvertAppAction(),
};
type Name = keyof typeof ACTIONS;

const CONTEXT = '.throughline/context.yaml';
const API = '.throughline/api.yaml';
const HEAD =
  'apiVersion: throughline.dev/v1\nkind: AppContext\nmetadata: { name: shop }\n';
const TASK =
  'apiVersion: throughline.dev/v1\nkind: Task\nmetadata:\n  name: smoke\nspec:\n  container:\n    image: smoke:1\n';
const smoke = { name: 'smoke', container: { image: 'smoke:1' } };
const scan = { phase: 'preDeployment', task: { name: 'scan' } };

const run = (name: Name, input: object) =>
  runAction<never>(ACTIONS[name], input, { workspacePath: directory.path });
const read = (path: string) => readFileSync(directory.resolve(path), 'utf8');
const given = (files: Record<string, string | Buffer>) =>
  directory.addContent(files);

/** Why an action refuses, given that it leaves the workspace as it was. */
async function refusal(name: Name, input: object): Promise<string> {
  const before = directory.content();
  const message = await run(name, input).then(() => 'accepted', String);
  expect(directory.content()).toEqual(before);
  return message;
}

beforeEach(() =>
  directory.setContent({
    [CONTEXT]: HEAD,
    [API]: 'version: 3\n',
    'catalog-info.yaml': 'kind: Component\nmetadata:\n  name: shop\n',
  }),
);

describe.each(['check', 'workload', 'annotate'] as const)(
  'the examples of %s',
  name => {
    it.each(ACTIONS[name].examples ?? [])(
      'run, and a second time change nothing: $description',
      async ({ example }) => {
        const { input } = parse(example).steps[0];
        expect((await run(name, input)).files).not.toEqual([]);
        expect((await run(name, input)).files).toEqual([]);
      },
    );
  },
);

describe('throughline:check:add', () => {
  it.each([
    ['', 'spec:\n  preDeploymentTasks: [scan]\n'],
    ['spec: # later\n', 'spec: # later\n  preDeploymentTasks: [scan]\n'],
    ['spec: {}\n', 'spec: {preDeploymentTasks: [scan]}\n'],
    [
      'spec:\n    preDeploymentTasks: # none\n',
      'spec:\n    preDeploymentTasks: [scan] # none\n',
    ],
    [
      'spec:\n  preDeploymentTasks: []\n',
      'spec:\n  preDeploymentTasks: [scan]\n',
    ],
    [
      'spec:\n  preDeploymentTasks: [ smoke, ] # why\n',
      'spec:\n  preDeploymentTasks: [ smoke, scan, ] # why\n',
    ],
    [
      'spec:\n  preDeploymentTasks:\n  - smoke # why\n\n  # Ours\n  metadata: {a: "1.10"}\n',
      'spec:\n  preDeploymentTasks:\n  - smoke # why\n  - scan\n\n  # Ours\n  metadata: {a: "1.10"}\n',
    ],
  ])(
    'lists a shared check in %j and changes nothing else',
    async (before, after) => {
      for (const lineEnd of ['\n', '\r\n']) {
        const file = (spec: string) =>
          `\uFEFF${HEAD}${spec}---\n${TASK}`.replaceAll('\n', lineEnd);
        given({ [CONTEXT]: file(before) });
        await run('check', scan);
        expect(read(CONTEXT)).toBe(file(after));
      }
    },
  );

  it('defines a task, and lists it for a spec or a named workload', async () => {
    given({ [API]: 'version: 3 # ours' });
    await run('workload', { name: 'search', named: {} });
    for (const workload of ['api', 'search'])
      await run('check', { phase: 'postDeployment', workload, task: smoke });
    expect(read(CONTEXT)).toBe(`${HEAD}---\n${TASK}`);
    expect(read(API)).toBe(
      'version: 3 # ours\ncontext:\n  postDeploymentTasks: [smoke]',
    );
    expect(parse(read('.throughline/search.yaml'))).toMatchObject({
      kind: 'Workload',
      spec: { context: { postDeploymentTasks: ['smoke'] } },
    });
  });

  it('replaces a definition only when asked, between its comments', async () => {
    const file = (task: string) =>
      `${HEAD}spec: { promotionTasks: [smoke] }\n---\n# Why\n${task}# End\n`;
    given({ [CONTEXT]: file(TASK.replace('smoke:1', 'smoke:0')) });
    const input = { phase: 'promotion', task: smoke };
    expect(await refusal('check', input)).toMatch(
      /another Task named smoke. Set overwrite/,
    );
    await run('check', { ...input, overwrite: true });
    expect(read(CONTEXT)).toBe(file(TASK));
  });

  it('writes an AppContext for a source that has none', async () => {
    directory.setContent({ [API]: 'version: 3\n' });
    expect(await refusal('check', scan)).toMatch(/no AppContext. Set app/);
    await run('check', { ...scan, app: 'shop' });
    expect(parse(read(CONTEXT))).toMatchObject({
      metadata: { name: 'shop' },
      spec: { preDeploymentTasks: ['scan'] },
    });
  });

  it.each<[object, Record<string, string | Buffer>, RegExp]>([
    [{ task: { name: 'typo' } }, {}, /unknown task "typo"/],
    [{ task: undefined }, {}, /exactly one/],
    [{ phase: 'promotion', workload: 'api' }, {}, /Only the app's own tasks/],
    [{ workload: 'web' }, {}, /no workload named web, only api/],
    [{ sourcePath: 'elsewhere' }, {}, /no files to add to/],
    [{ sourcePath: '../elsewhere' }, {}, /leads out of the workspace/],
    [
      {},
      {
        [CONTEXT]: `${HEAD}spec:\n  preDeploymentTasks: &a []\n  postDeploymentTasks: *a\n`,
      },
      /without anchors/,
    ],
    [{}, { [CONTEXT]: Buffer.from(`\uFEFF${HEAD}`, 'utf16le') }, /not UTF-8/],
    [{}, { [CONTEXT]: Buffer.from(HEAD, 'utf16le') }, /not UTF-8/],
    [{}, { [CONTEXT]: Buffer.from(`# café\n${HEAD}`, 'latin1') }, /not UTF-8/],
    [{}, { [CONTEXT]: HEAD.replaceAll('\n', '\r') }, /CR alone/],
  ])('writes nothing for %j in %j', async (input, files, message) => {
    given(files);
    expect(await refusal('check', { ...scan, ...input })).toMatch(message);
  });
});

describe('adding a workload, and annotating', () => {
  it.each<[Name, object, RegExp]>([
    ['workload', { name: 'api', image: 'api:2' }, /would replace/],
    ['workload', { name: 'web', spec: {}, named: {} }, /both spec and named/],
    ['workload', { name: 'web', spec: { replica: 2 } }, /did you mean/],
    ['annotate', { name: 'shop', sourcePath: 'empty' }, /no workload/],
    [
      'annotate',
      {
        name: 'shop',
        catalogInfoPath: 'docs/entity.yaml',
        entity: { kind: 'System', metadata: { name: 'shop' } },
      },
      /leaves its folder/,
    ],
  ])('%s writes nothing for %j', async (name, input, message) => {
    expect(await refusal(name, input)).toMatch(message);
  });

  it('undoes its writes if a later one fails', async () => {
    const before = directory.content();
    const files = [API, 'new/a.yaml', 'new/a.yaml/b.yaml'].map(path => ({
      path,
      content: 'x',
    }));
    await expect(
      new Workspace(directory.path, '.').writeAll(files),
    ).rejects.toThrow(/not a folder/);
    expect(directory.content()).toEqual(before);
  });
});

describe('throughline:app:convert', () => {
  const KEPTN = `apiVersion: v1
kind: Secret
metadata: { name: private }
---
# Tells the team
apiVersion: lifecycle.keptn.sh/v1
kind: KeptnTaskDefinition
metadata: { name: notify }
spec:
  container: { name: notify, image: 'notify:1' }
`;
  const input = { name: 'shop', observedPipeline: 'observed' };
  const kinds = () =>
    parseAllDocuments(read(CONTEXT)).map(document => document.toJS());
  beforeEach(() => directory.setContent({ 'README.md': '' }));

  it('says that a repo has nothing to convert', async () => {
    expect(await run('convert', input)).toEqual({
      converted: [],
      files: [],
      hasSource: false,
    });
  });

  it('converts a version 2 spec with its comments and line ends, beside Keptn files', async () => {
    given({
      'fiaas.yml': 'version: 2\r\nreplicas: 3 # busy\r\n',
      'deploy/keptn.yaml': KEPTN,
    });
    const full = { ...input, image: 'shop:1' };
    expect((await run('convert', full)).converted).toEqual([
      'fiaas.yml',
      'deploy/keptn.yaml',
    ]);
    const text = read('.throughline/shop.yaml');
    expect(parse(text)).toMatchObject({
      version: 3,
      image: 'shop:1',
      replicas: { maximum: 3 },
    });
    expect(text).toContain('# busy\r\n');
    expect(text).not.toMatch(/[^\r]\n/);
    expect(kinds()).toMatchObject([{ kind: 'Task' }]);
    expect((await run('convert', full)).files).toEqual([]);
    expect(await refusal('convert', { ...input, image: 'shop:2' })).toMatch(
      /would replace/,
    );
  });

  it('converts files that PowerShell has saved, and keeps their line ends', async () => {
    const saved = (text: string) =>
      Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'utf16le');
    given({
      'fiaas.yml': saved('version: 3 # blå\n'),
      'deploy/keptn.yaml': saved(KEPTN),
    });
    await run('convert', input);
    expect(read('.throughline/shop.yaml')).toBe('version: 3 # blå\r\n');
    expect(read(CONTEXT)).toContain('# Tells the team\r\n');
  });

  it.each(ACTIONS.convert.examples ?? [])(
    'runs the example: $description',
    async ({ example }) => {
      given({ 'deploy/prod/keptn.yaml': KEPTN });
      expect(
        (await run('convert', parse(example).steps[0].input)).files,
      ).toEqual([CONTEXT]);
    },
  );

  it("takes only Keptn's definitions, into the observed pipeline", async () => {
    given({ 'deploy/keptn.yaml': KEPTN, 'node_modules/a/keptn.yaml': KEPTN });
    symlinkSync(directory.resolve('deploy'), directory.resolve('linked'));
    await run('convert', input);
    expect(kinds()).toMatchObject([
      { kind: 'Task', metadata: { name: 'notify' } },
      { kind: 'AppContext', spec: { pipeline: 'observed' } },
    ]);
    expect(read(CONTEXT)).toContain('# Tells the team');
    expect((await run('convert', input)).files).toEqual([]);
  });

  it("keeps FIAAS's file name for a spec that only FIAAS would accept", async () => {
    given({ 'fiaas.yml': 'version: 3\ningress: false\n' });
    expect((await run('convert', input)).files).toEqual([
      '.throughline/fiaas.yml',
    ]);
  });

  it.each<[Record<string, string>, object, RegExp]>([
    [
      { 'fiaas.yml': 'version: 3\n', 'paas.yml': 'version: 3\n' },
      {},
      /Set fiaasPath/,
    ],
    [{ 'fiaas.yml': 'version: 2\nreplicas: many\n' }, {}, /fiaas.yml:2/],
    [{ 'a/keptn.yaml': KEPTN, 'b/keptn.yaml': KEPTN }, {}, /notify/],
    [{}, { keptnPath: 'deploy' }, /nothing of Keptn's/],
    [{}, { fiaasPath: '../fiaas.yml' }, /leads out/],
  ])('writes nothing for %j with %j', async (files, more, message) => {
    given(files);
    expect(await refusal('convert', { ...input, ...more })).toMatch(message);
  });
});
