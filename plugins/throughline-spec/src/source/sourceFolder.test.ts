import { strayFilter, type ParseOptions, type SourceFile } from '..';
import { parseSource } from './parseSource';
import {
  contextFile,
  keptn,
  lint,
  parse,
  SPEC,
  taskFile,
  type Files,
} from '../__testUtils__/sources';

const api = { 'api.yaml': SPEC };
const fiaas = { 'fiaas.yml': SPEC };
const KEPTN = JSON.stringify(keptn('KeptnAppContext', 'shop', {}));
const keptns = { 'keptn.yaml': KEPTN };
const MANIFEST = 'apiVersion: v1\nkind: Secret\nstringData: { key: hunter2 }\n';

const OTHER_TOOLS: Files = {
  'secret.yaml': MANIFEST,
  'docker-compose.yml': "version: '2'\nservices: { cache: { image: redis } }",
  'stack.yml': 'version: "3"\nservices: { cache: {} }\nvolumes: { data: }',
  'compose.yaml': 'services: { cache: { image: redis } }',
  'swarm.yml': 'version: "3.8"\nservices: {}',
  'Taskfile.yml': "version: '3'\nenv: { A: b }\ntasks: { build: {} }",
  'schema.yml': 'version: 2\nmodels: [{ name: orders }]',
  '.readthedocs.yaml': 'version: 2\nbuild: { os: ubuntu }',
  'Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0',
  'values.yaml': 'image: { tag: a }\nresources: {}',
  'values-prod.yaml': '# nothing yet\n',
  'staging.yaml': 'version: 1.2.3\nimage: shop',
  'playbook.yml': '- hosts: all',
};

/** Each problem's severity and file. */
function verdicts(files: Files, options?: ParseOptions): string[] {
  return parse(files, options).problems.map(
    ({ severity, file }) => `${severity} ${file}`,
  );
}

describe('a folder of specs', () => {
  it.each([
    ['', 'is empty', 'delete the file'],
    ['\n  \n', 'is empty', 'delete the file'],
    ['# version: 3\n', 'only comments', 'Put its content back'],
    ['---\n', 'is empty', 'version: 3'],
    ['--- # a\n...\n---\n', 'is empty', 'version: 3'],
    ['{}', 'neither a spec nor context', 'Move it'],
    ['apiVersion: v3\nimage: a:1', 'no apiVersion', 'Write version: 3'],
    ['apiVersion: 3', 'no apiVersion', 'Write version: 3'],
    ['apiVersion: v1\nversion: 3\nimage: a:1', 'no apiVersion', 'Remove it'],
    ['image: a:1', 'no version', 'add version: 3'],
    ['version: v3', 'version cannot be', 'Write version: 3'],
    ['version:3', 'not a map', 'a space after each colon'],
    ['../shared/worker.yaml', 'not a map', 'symbolic link'],
    ['owner: me', 'neither a spec nor context', 'Move it'],
    [MANIFEST, 'Kubernetes manifest', 'Move it'],
    [`${SPEC}---\n${MANIFEST}`, 'Kubernetes manifest', 'Move it'],
    [`${taskFile('a')}---\nspec: {}`, 'neither a spec nor context', 'Move it'],
    ["version: '2'\nservices: { a: {} }", 'Docker Compose', 'Move it'],
    ['version: 2\nupdates: [{}]', 'neither a spec nor context', 'Move it'],
  ])('refuses a file with %j', (content, message, fix) => {
    expect(parse({ ...api, 'worker.yaml': content })).toEqual({
      app: 'shop',
      problems: [
        expect.objectContaining({
          severity: 'error',
          file: 'worker.yaml',
          message: expect.stringContaining(message),
          fix: expect.stringContaining(fix),
        }),
      ],
    });
  });

  it("refuses each of other tools' files", () => {
    expect(verdicts({ ...api, ...OTHER_TOOLS }).sort()).toEqual(
      Object.keys(OTHER_TOOLS)
        .map(file => `error ${file}`)
        .sort(),
    );
  });

  it('takes separators with nothing between them', () => {
    expect(lint({ 'api.yaml': `# a\n---\n${SPEC}---\n# b\n---\n` })).toEqual(
      [],
    );
  });

  it('only warns of manifests where there is no spec, since something else applies them', () => {
    const files = { 'context.yaml': `${contextFile('{}')}---\n${MANIFEST}` };
    expect(verdicts(files)).toEqual(['warning context.yaml']);
    expect(verdicts({ ...files, 'worker.yaml': '' })).toContain(
      'error worker.yaml',
    );
  });
});

describe("other tools' files", () => {
  it.each([
    ["beside FIAAS's file", fiaas, {}, ['shop']],
    ['beside paas.yaml', { 'paas.yaml': SPEC }, {}, ['shop']],
    ["beside Keptn's documents", keptns, {}, []],
    ["beside Keptn's documents and a spec", { ...keptns, ...api }, {}, ['api']],
    ["in a repo's root", fiaas, { repoRoot: true }, ['shop']],
  ])('are welcome %s', (_, files, options, workloads) => {
    const { problems, definition } = parse(
      { ...files, ...OTHER_TOOLS },
      { app: 'shop', ...options },
    );
    expect(problems).toEqual([]);
    expect(definition?.workloads.map(({ name }) => name)).toEqual(workloads);
  });

  it('need not be YAML that can be read', () => {
    expect(
      verdicts({ ...keptns, 'service.yaml': '{{- if .Values.a }}\na: [' }),
    ).toEqual(['warning service.yaml']);
  });

  it.each([
    ['worker.yaml', 'apiVersion: v3\nimage: a:1'],
    ['worker.yaml', 'version: 3\nports: ['],
    ['worker.yaml', 'version:3'],
    ['checks.yaml', `${taskFile('a')}\t- [`],
    ['context.yaml', '# gone'],
  ])("do not hide a slip beside FIAAS's file: %s with %j", (file, content) => {
    expect(verdicts({ ...fiaas, [file]: content })).toEqual([`error ${file}`]);
  });

  it.each(['', 'image: a:1'])(
    "do not hide a spec that is left with %j, beside another and Keptn's documents",
    content => {
      expect(verdicts({ ...keptns, ...api, 'worker.yaml': content })).toEqual([
        'error worker.yaml',
      ]);
    },
  );

  it.each(['fiaas.yml', 'context.yaml'])(
    'do not hide an emptied %s in a root',
    file => {
      expect(verdicts({ ...fiaas, [file]: '' }, { repoRoot: true })).toEqual([
        `error ${file}`,
      ]);
    },
  );

  it('do not hide that a spec in a root is not read', () => {
    expect(
      lint({ ...fiaas, 'api.yaml': `${SPEC}image: a:1` }, { repoRoot: true }),
    ).toEqual([
      expect.stringContaining('api.yaml: warning: this spec is not read'),
    ]);
  });
});

describe('a file whose content is left out', () => {
  it.each<[string, SourceFile['unread'], string, boolean, string[]]>([
    ['web.yaml', 'badLink', 'api.yaml', false, ['error']],
    ['web.yaml', 'tooLarge', 'api.yaml', false, ['error']],
    ['web.yaml', 'badLink', 'fiaas.yml', false, ['error']],
    ['crds.yaml', 'tooLarge', 'fiaas.yml', false, ['warning']],
    ['context.yaml', 'badLink', 'fiaas.yml', true, ['error']],
    ['checks.yaml', 'badLink', 'fiaas.yml', true, ['warning']],
    ['.golangci.yml', 'badLink', 'fiaas.yml', true, []],
    ['pnpm-lock.yaml', 'tooLarge', 'fiaas.yml', true, []],
  ])(
    '%s, %s, beside %s (root: %s)',
    (path, unread, spec, repoRoot, expected) => {
      const files = [
        { path, content: '', unread },
        { path: spec, content: SPEC },
      ];
      expect(
        parseSource(files, { repoRoot }).problems.map(
          ({ severity }) => severity,
        ),
      ).toEqual(expected);
    },
  );
});

describe('a file that is not read', () => {
  function withStray(path: string, content: string, files: Files = api) {
    const strays = [{ path, content }].filter(() =>
      strayFilter()(path, content.length),
    );
    return lint(files, { app: 'shop', strays });
  }

  it.each([
    ['jobs/worker.yaml', SPEC, 'in a subfolder'],
    ['a/b/worker.yml', 'version: 2\nreplicas: 1', 'in a subfolder'],
    ['checks/smoke.yaml', taskFile('smoke'), 'in a subfolder'],
    ['keptn/app.yaml', KEPTN, 'in a subfolder'],
    ['worker.yml.txt', SPEC, 'does not end in .yaml'],
    ['worker.json', '{ "version": 3, "image": "a:1" }', 'does not end in'],
    ['worker.ymal', SPEC, 'does not end in .yaml'],
    ['worker.yaml ', SPEC, 'does not end in .yaml'],
    ['worker', SPEC, 'does not end in .yaml'],
    ['context.txt', contextFile('{}'), 'does not end in .yaml'],
  ])('is an error if it is ours: %j', (path, content, message) => {
    const [problem, ...others] = withStray(path, content);
    expect(problem).toContain(`${path}: error: `);
    expect(problem).toContain(message);
    expect(others).toEqual([]);
  });

  it.each([
    ['worker.yaml.bak', SPEC],
    ['worker.yaml.disabled', SPEC],
    ['worker.yaml~', SPEC],
    ['._worker.yaml', SPEC],
    ['jobs.bak/worker.yaml', SPEC],
    ['..data/api.yaml', SPEC],
    ['billing/.throughline/api.yaml', SPEC],
    ['README.md', SPEC],
    ['base/secret.yaml', MANIFEST],
    ['chart/templates/a.yaml', 'version: {{ .Values.a }}: ['],
    ['bundle.json', '{ "version": 3, "sources": [], "mappings": "" }'],
  ])(
    'is left alone if it is switched off, or not ours: %j',
    (path, content) => {
      expect(withStray(path, content)).toEqual([]);
    },
  );

  it("gets a warning if it is another copy of Keptn's", () => {
    expect(withStray('prod/keptn.yaml', KEPTN, keptns)).toEqual([
      expect.stringContaining('prod/keptn.yaml: warning'),
    ]);
  });

  it('is looked for within the limits of a source', () => {
    const count = (size: number) => {
      const isStray = strayFilter();
      return [...Array(500).keys()].filter(n => isStray(`a/${n}.yaml`, size))
        .length;
    };
    expect([10, 256 * 1024, 256 * 1024 + 1].map(count)).toEqual([200, 4, 0]);
  });
});
