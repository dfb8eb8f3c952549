import { formatProblem } from '@throughline/backstage-plugin-common';
import { waitFor } from '@throughline/local-stack';
import { mkdirSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { kubectlIn } from './harness/cluster';
import { context, spec } from './harness/documents';
import { GitHost } from './harness/gitHost';
import { TestPortal } from './harness/portal';
import { putFile } from './rig/putFile';

const repos = join(process.env.THROUGHLINE_TEST_DIR!, 'source-folders');
const github = new GitHost(repos);
const portal = new TestPortal({
  config: () => ({
    integrations: {
      github: [
        { host: new URL(github.url).host, apiBaseUrl: `${github.url}/api/v3` },
      ],
    },
    throughline: {
      allowedSources: [`${github.url}/acme/*`, `file:${portal.appsDir}`],
    },
  }),
});

beforeAll(async () => {
  await github.start();
  await portal.start();
}, 200_000);
afterAll(async () => {
  await portal.stop();
  github.stop();
});

const link = (target: string, path: string) => {
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(target, path);
};
const problemsOf = (app: string, count: number) =>
  waitFor(`${count} problems of ${app}`, async () => {
    const { problems } = (await portal.api.getStatus(app)).source;
    if (problems.length !== count) throw new Error(JSON.stringify(problems));
    return problems;
  });
const workloadsOf = async (app: string) =>
  (await portal.rollout(app, 'dev', 1)).workloads.map(({ name }) => name);

/** A repo, whose files are read once it is published. */
function repoOf(place: string, name: string, source = '.throughline') {
  const app = `${place}-${name}`;
  const root = join(place === 'disk' ? portal.appsDir : repos, app);
  const annotation =
    place === 'disk'
      ? `dir:${source}`
      : `url:${github.url}/acme/${app}/tree/main/${source}`;
  return {
    app,
    root,
    at: (path: string) => join(root, source, path),
    async publish() {
      if (place === 'github') github.push(app, {});
      await portal.addApp(
        app,
        {},
        { annotations: { 'throughline.dev/source': annotation } },
      );
    },
  };
}

describe.each(['disk', 'github'])('a source on %s', place => {
  it.concurrent(
    'shows each slip as lint does, cuts no release, and leaves what runs alone',
    async () => {
      const { app, root, at, publish } = repoOf(place, 'slips');
      putFile(at('context.yaml'), context(app));
      for (const name of ['api', 'emptied', 'moved', 'renamed'])
        putFile(at(`${name}.yaml`), spec());
      await publish();
      await portal.rollout(app, 'dev', 1);

      writeFileSync(at('emptied.yaml'), '');
      mkdirSync(at('jobs'));
      renameSync(at('moved.yaml'), at('jobs/moved.yaml'));
      renameSync(at('renamed.yaml'), at('renamed.yml.txt'));
      putFile(at('off.yaml.bak'), spec());
      putFile(at('service.yaml'), { apiVersion: 'v1', kind: 'Service' });
      putFile(at('large.yaml'), '#'.repeat(300_000));
      putFile(join(root, 'shared.yaml'), spec());
      link('../shared.yaml', at('leaves.yaml'));
      link('nothing.yaml', at('dangles.yaml'));
      link('loops.yaml', at('loops.yaml'));
      await publish();

      const problems = await problemsOf(app, 8);
      expect(problems.map(formatProblem)).toEqual(
        [
          /^dangles.yaml: error: .*symbolic link/,
          /^emptied.yaml:1:1: error: the file is empty/,
          /^jobs\/moved.yaml: error: .*in a subfolder/,
          /^large.yaml: error: .*larger than the limit/,
          /^leaves.yaml: error: .*symbolic link/,
          /^loops.yaml: error: .*symbolic link/,
          /^renamed.yml.txt: error: .*does not end in .yaml/,
          /^service.yaml:1:1: error: .*Kubernetes manifest/,
        ].map(pattern => expect.stringMatching(pattern)),
      );
      const linted = await portal.cli('lint', root, '--json');
      expect(JSON.parse(linted.stdout).problems).toEqual(
        problems.map(problem => ({ ...problem, file: at(problem.file!) })),
      );

      await expect(portal.api.createRelease(app, {})).rejects.toMatchObject({
        statusCode: 400,
      });
      expect((await portal.api.getStatus(app)).release?.id).toBe(1);
      const kubectl = kubectlIn(portal.namespace(app, 'dev'));
      for (const name of ['api', 'emptied', 'moved', 'renamed'])
        expect(await kubectl.get('deployment', name)).toMatchObject({
          metadata: { name },
        });
    },
  );

  it.concurrent('is not read through a link that leaves its repo', async () => {
    const { app, root, publish } = repoOf(place, 'linked');
    putFile(join(root, `../${app}-other/api.yaml`), spec());
    link(`../${app}-other`, join(root, '.throughline'));
    await publish();
    expect((await problemsOf(app, 1))[0].message).toContain('symbolic link');
    expect(await portal.cli('lint', root)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('symbolic link'),
    });
  });
});

describe('a source on github', () => {
  it.concurrent('follows a link that stays in its folder', async () => {
    const { app, at, publish } = repoOf('github', 'twins');
    putFile(at('context.yaml'), context(app));
    putFile(at('api.yaml'), spec());
    link('api.yaml', at('worker.yaml'));
    await publish();
    expect(await workloadsOf(app)).toEqual(['api', 'worker']);
  });

  it.concurrent(
    "takes a repo's root with other tools' large, empty and linked files",
    async () => {
      const { app, at, publish } = repoOf('github', 'root', '');
      putFile(at('fiaas.yml'), spec());
      putFile(at('context.yaml'), context(app));
      putFile(at('pnpm-lock.yaml'), 'a: b\n'.repeat(100_000));
      putFile(at('empty.yaml'), '');
      putFile(at('docker-compose.yml'), 'version: 3\nservices: {}\n');
      putFile(at('other/api.yaml'), spec());
      link('../elsewhere.yml', at('.golangci.yml'));
      await publish();
      expect(await workloadsOf(app)).toEqual([app]);
      expect((await portal.api.getStatus(app)).source.problems).toEqual([]);
    },
  );
});
