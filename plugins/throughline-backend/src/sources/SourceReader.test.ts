import {
  createMockDirectory,
  mockServices,
} from '@backstage/backend-test-utils';
import { ConfigReader } from '@backstage/config';
import { ScmIntegrations } from '@backstage/integration';
import fs, { realpathSync, symlinkSync } from 'node:fs';
import { stringify } from 'yaml';
import { pipelinesOf, settingsOf } from '../__testUtils__/pipelinesOf';
import { context, spec, stage } from '../__testUtils__/TestApp';
import { SourceReader } from './SourceReader';

const repo = createMockDirectory();
const root = realpathSync(repo.path);
const urlReader = mockServices.urlReader.mock();
const reader = new SourceReader({
  urlReader,
  integrations: ScmIntegrations.fromConfig(new ConfigReader({})),
  pipelines: pipelinesOf({
    pipelines: { default: { stages: [stage('dev')] } },
  }),
  allowedSources: [`file:${root}`],
  sharedChecks: settingsOf().sharedChecks,
  formerStages: async () => new Map([['default', ['staging']]]),
});

const SPEC = stringify(spec('api:1'));
const CONTEXT = stringify(context());
const read = (
  source = 'dir:.throughline',
  location = `file:${root}/catalog-info.yaml`,
) =>
  reader.read({
    name: 'shop',
    entity: { source, location },
    source: {},
  } as any);
const workloadsOf = async (source?: string) => {
  const { definition, problems } = await read(source);
  expect(problems).toEqual([]);
  return definition!.workloads.map(({ name }) => name);
};

describe('a source on disk', () => {
  it('has only the files that are listed', async () => {
    repo.setContent({
      '.throughline': {
        'context.yaml': CONTEXT,
        'deploy/api.yaml': SPEC,
        'web.yaml': SPEC,
      },
    });
    expect(
      await workloadsOf(
        'dir:.throughline/context.yaml, dir:.throughline/deploy/api.yaml',
      ),
    ).toEqual(['api']);
  });

  it('refuses a folder with too many files before it looks at any', async () => {
    const looksAt = async (count: number) => {
      repo.setContent({
        '.throughline': Object.fromEntries(
          Array.from({ length: count }, (_, at) => [`w${at}.yaml`, SPEC]),
        ),
      });
      const lstat = jest.spyOn(fs, 'lstatSync');
      const error = await read().then(() => undefined, String);
      const looked = lstat.mock.calls.some(([path]) =>
        String(path).endsWith('w0.yaml'),
      );
      lstat.mockRestore();
      return { error, looked };
    };
    expect(await looksAt(1)).toEqual({ looked: true });
    expect(await looksAt(201)).toEqual({
      error: expect.stringContaining('201 YAML files; the limit is 200'),
      looked: false,
    });
  });

  it('follows a link that stays in its folder', async () => {
    repo.setContent({ '.throughline/api.yaml': SPEC });
    symlinkSync('api.yaml', repo.resolve('.throughline/worker.yaml'));
    expect(await workloadsOf()).toEqual(['api', 'worker']);
  });

  it('refuses a link that leaves its folder', async () => {
    repo.setContent({
      '.throughline/context.yaml': CONTEXT,
      'outside.yaml': SPEC,
    });
    symlinkSync(
      repo.resolve('outside.yaml'),
      repo.resolve('.throughline/api.yaml'),
    );
    expect((await read()).problems).toContainEqual(
      expect.objectContaining({
        severity: 'error',
        message: expect.stringContaining('link that leaves'),
      }),
    );
  });

  it("may be a repo's root with other tools' large, empty and linked files", async () => {
    repo.setContent({
      'catalog-info.yaml': 'apiVersion: backstage.io/v1alpha1\nkind: Component',
      'fiaas.yml': SPEC,
      'context.yaml': CONTEXT,
      'pnpm-lock.yaml': 'a: b\n'.repeat(100_000),
      'empty.yaml': '',
      'other/api.yaml': SPEC,
    });
    symlinkSync('../elsewhere.yml', repo.resolve('.golangci.yml'));
    expect(await workloadsOf('dir:.')).toEqual(['shop']);
  });

  it.each([
    [
      'a task that nothing defines',
      'context.yaml',
      context({ preDeploymentTasks: ['migrate'] }),
      'migrate',
    ],
    [
      'what the platform does not offer',
      'api.yaml',
      spec('api:1', { ingress: [{ scope: 'public' }] }),
      'public',
    ],
  ])('gives the file and line of %s', async (_, file, content, cause) => {
    repo.setContent({
      '.throughline': { 'api.yaml': SPEC, [file]: stringify(content) },
    });
    const { definition, problems } = await read();
    expect(definition).toBeUndefined();
    expect(problems[0]).toMatchObject({
      severity: 'error',
      file,
      line: expect.any(Number),
      message: expect.stringContaining(cause),
    });
  });
});

it.each([
  ['dir:../other/.throughline', undefined, /leaves its folder/, /./],
  [
    'url:https://git.example.com/acme/shop/tree/main',
    undefined,
    /git.example.com.* is not allowed/,
    /allowedSources/,
  ],
  [
    'dir:.throughline',
    'url:github.com/acme/shop',
    /neither a file nor a URL/,
    /source-location/,
  ],
])(
  'refuses %s at the location %s, and asks no host',
  async (source, location, message, fix) => {
    await expect(read(source, location)).rejects.toMatchObject({
      transient: false,
      problem: {
        severity: 'error',
        message: expect.stringMatching(message),
        fix: expect.stringMatching(fix),
      },
    });
    expect(urlReader.readTree).not.toHaveBeenCalled();
  },
);

describe('a check that names a stage which the pipeline does not have', () => {
  const readWith = (...stages: string[]) => {
    const task = {
      apiVersion: 'throughline.dev/v1',
      kind: 'Task',
      metadata: { name: 'migrate' },
      spec: { container: { image: 'tools:1' }, stages },
    };
    repo.setContent({
      '.throughline': {
        'api.yaml': SPEC,
        'context.yaml': stringify(context({ preDeploymentTasks: ['migrate'] })),
        'task.yaml': stringify(task),
      },
    });
    return read();
  };

  it.each([
    [['dev', 'staging'], 'the pipeline no longer has the stage "staging"'],
    [
      ['staging'],
      'the pipeline no longer has the stage "staging", so migrate runs nowhere',
    ],
  ])(
    'blocks no release if the stage was removed: %j',
    async (stages, message) => {
      const { definition, problems } = await readWith(...stages);
      expect(definition).toBeDefined();
      expect(problems).toMatchObject([{ severity: 'warning', message }]);
    },
  );

  it('is an error if there never was such a stage', async () => {
    const { definition, problems } = await readWith('stagign');
    expect(definition).toBeUndefined();
    expect(problems).toMatchObject([{ severity: 'error' }]);
  });
});

describe('a config file on disk', () => {
  const naming = (file: string) =>
    stringify(spec('api:1', { config_files: [{ file, path: '/etc/a' }] }));
  const location = `file:${root}/shop/catalog-info.yaml`;

  it('is noticed when it alone changes, outside the source folder', async () => {
    repo.setContent({
      'shop/.throughline/api.yaml': naming('../a.toml'),
      'shop/a.toml': 'one',
    });
    const first = await read(undefined, location);
    const app = {
      name: 'shop',
      entity: { source: 'dir:.throughline', location },
      source: {},
    } as any;
    expect(await reader.readIfChanged(app, first.etag)).toBeUndefined();

    repo.addContent({ 'shop/a.toml': 'two!' });
    const second = await reader.readIfChanged(app, first.etag);
    expect(second?.digest).not.toBe(first.digest);
    expect(second?.definition?.workloads[0].attachments).toEqual([
      { path: '../a.toml', text: 'two!' },
    ]);
  });

  it.each([
    ['../../other/a', 'is outside'],
    ['conf/a', 'is not in the repo'],
    ['../to-other', 'symbolic link'],
    ['../to-git', 'symbolic link'],
  ])('is refused at %s', async (file, cause) => {
    repo.setContent({
      'shop/.throughline/api.yaml': naming(file),
      'shop/.git/config': 'token',
      'other/a': 'theirs',
    });
    symlinkSync('../other/a', repo.resolve('shop/to-other'));
    symlinkSync('.git/config', repo.resolve('shop/to-git'));
    expect((await read(undefined, location)).problems).toMatchObject([
      {
        severity: 'error',
        file: 'api.yaml',
        message: expect.stringContaining(cause),
      },
    ]);
  });
});
