import { startGitea, type Gitea } from '@throughline/local-stack';
import * as git from 'isomorphic-git';
import { createHash, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import { createServer, request as send } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { publish, type Publication } from './publish';
import type { Remote } from './remote/Checkout';
import { Checkouts } from './remote/Checkouts';
import type { Bounds } from './remote/Copies';
import { httpClient } from './remote/httpClient';

jest.setTimeout(120_000);

const root = fs.mkdtempSync(join(tmpdir(), 'publish-test-'));
const author = { name: 'Test', email: 'test@example.com' };
const KIB = 1024;
let gitea: Gitea;
let traffic = { requests: 0, packs: 0, pushes: 0, down: 0, up: 0 };
/** Changes the next reply with a pack, or to a push. Giving nothing breaks the connection. */
const tamper: Partial<
  Record<'pack' | 'push', (reply: Buffer) => Buffer | undefined>
> = {};

/** Counts what passes between the driver and a real Gitea. */
const proxy = createServer(async (request, response) => {
  const { method, url = '', headers } = request;
  const body = Buffer.concat(await request.toArray());
  send(gitea.url + url, { method, headers }, async answer => {
    const reply = Buffer.concat(await answer.toArray());
    const isPush = url.endsWith('/git-receive-pack');
    const isPack = !isPush && body.includes('want ');
    traffic.requests++;
    traffic.packs += Number(isPack);
    traffic.pushes += Number(isPush);
    traffic.up += body.length;
    traffic.down += reply.length;
    const kind = isPush ? 'push' : 'pack';
    const change = isPush || isPack ? tamper[kind] : undefined;
    if (change) delete tamper[kind];
    const sent = change ? change(reply) : reply;
    if (!sent) response.destroy();
    else
      response
        .writeHead(answer.statusCode!, {
          'content-type': answer.headers['content-type'] ?? 'text/plain',
        })
        .end(sent);
  }).end(body);
});

beforeAll(async () => {
  gitea = await startGitea({ dataDir: join(root, 'gitea') });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
}, 300_000);
afterAll(async () => {
  proxy.close().closeAllConnections();
  await gitea?.destroy();
  fs.rmSync(root, { recursive: true });
});

async function counted(work: () => Promise<unknown>) {
  traffic = { requests: 0, packs: 0, pushes: 0, down: 0, up: 0 };
  await work();
  return { ...traffic };
}

/** 2.8 KiB of text that does not compress. */
const noise = (seed: string) =>
  createHash('shake256', { outputLength: 2100 }).update(seed).digest('base64');

/** One backend's process. */
function backend(bounds?: Bounds) {
  const dir = fs.mkdtempSync(join(root, 'backend-'));
  const checkouts = new Checkouts(dir, bounds);
  const write = (
    repo: Remote,
    files: Record<string, string>,
    {
      branch = 'main',
      ...more
    }: Partial<Publication> & { branch?: string } = {},
  ) => {
    const askedAt = performance.now();
    const { trailer = randomUUID() } = more;
    return checkouts.inTurn(repo.url, more.head ?? branch, () =>
      checkouts.use(repo, checkout =>
        publish(checkout, {
          destination: { repo: repo.url, branch, author },
          askedAt,
          trailer,
          message: () => `Write\n\n${trailer}\n`,
          confirm: async () => undefined,
          async change(tree) {
            const changed = new Map<string, string>();
            for (const [path, text] of Object.entries(files))
              if ((await tree.read(path)) !== text) changed.set(path, text);
            return { files: changed, summary: [] };
          },
          ...more,
        }),
      ),
    );
  };
  const read = (repo: Remote, path: string) =>
    checkouts.use(repo, async checkout =>
      checkout.objects.treeOf(await checkout.fetchBranch('main')).read(path),
    );
  return { dir, checkouts, write, read };
}
const other = backend();

async function newRepo(files = 40) {
  const name = `acme/${randomUUID()}`;
  await gitea.api.createRepo(name);
  const url = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}/${name}`;
  const repo = {
    name,
    url,
    cloneUrl: `${url}.git`,
    gitCredentials: async () => ({
      username: gitea.username,
      password: gitea.token,
    }),
  };
  const paths = Array.from({ length: files }, (_, n) => `apps/${n % 20}/${n}`);
  const { commit } = await other.write(
    repo,
    Object.fromEntries(paths.map(path => [path, noise(path)])),
  );
  return { ...repo, first: commit };
}

const five = <T>(work: (n: number) => Promise<T>) =>
  Promise.all(Array.from({ length: 5 }, (_, n) => work(n)));
const filesIn = (dir: string) =>
  fs
    .readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter(entry => entry.isFile())
    .map(entry => join(entry.parentPath, entry.name));

it('downloads a repo once for five rollouts, which each push one commit', async () => {
  const repo = await newRepo();
  const { write } = backend();
  expect(
    await counted(() => five(n => write(repo, { [`apps/${n}/v`]: `${n}` }))),
  ).toMatchObject({ packs: 1, pushes: 5, requests: 12 });
  expect(traffic.up).toBeLessThan(5 * 2 * KIB);
  expect(
    await gitea.api.request(
      'GET',
      `/repos/${repo.name}/commits?limit=50&stat=false&files=false&verification=false`,
    ),
  ).toHaveLength(7);
  expect(await counted(() => write(repo, { a: '1' }))).toMatchObject({
    packs: 0,
    pushes: 1,
  });
});

it('shares a download among pull requests', async () => {
  const repo = await newRepo();
  const { write } = backend();
  const heads = ['a', 'b', 'c'];
  expect(
    await counted(() =>
      Promise.all(
        heads.map(head => write(repo, { same: 'x', [head]: head }, { head })),
      ),
    ),
  ).toMatchObject({ packs: 1, pushes: 3 });
  expect(traffic.up).toBeLessThan(3 * 2 * KIB);
  for (const head of heads)
    expect(await gitea.api.readFile(repo.name, head, head)).toBe(head);
});

it('sees each push of others at once, and downloads only what it changed, reverts included', async () => {
  const repo = await newRepo();
  const { read } = backend();
  const path = 'apps/0/0';
  await read(repo, path);
  for (const end of ['a', '', 'a', 'b', '', 'b']) {
    await other.write(repo, { [path]: noise(path) + end });
    const { down } = await counted(async () =>
      expect(await read(repo, path)).toBe(noise(path) + end),
    );
    expect(down).toBeLessThan(3 * KIB);
  }
});

it('makes its change again if the head moves before the push', async () => {
  const repo = await newRepo();
  const { write } = backend();
  let isFirst = true;
  await write(
    repo,
    { ours: '1' },
    {
      async confirm() {
        if (isFirst) await other.write(repo, { theirs: '2' });
        isFirst = false;
      },
    },
  );
  expect(await gitea.api.readFile(repo.name, 'ours')).toBe('1');
  expect(await gitea.api.readFile(repo.name, 'theirs')).toBe('2');
});

it('does not conclude from a shared head that there is nothing to change', async () => {
  const repo = await newRepo();
  const { write, checkouts } = backend();
  const [, , last] = await Promise.all([
    write(repo, { a: '1' }),
    checkouts.inTurn(repo.url, 'main', () => other.write(repo, { a: '2' })),
    write(repo, { a: '1' }),
  ]);
  expect(last.outcome).toBe('landed');
  expect(await gitea.api.readFile(repo.name, 'a')).toBe('1');
});

it('follows a force-push, and a branch that is deleted and made again', async () => {
  const repo = await newRepo();
  const { write, read } = backend();
  await write(repo, { dropped: '1' });
  await other.checkouts.use(repo, async ({ objects }) => {
    const ref = 'refs/heads/older';
    await git.writeRef({ ...objects.local, ref, value: repo.first });
    await git.push({
      ...objects.local,
      http: httpClient(repo),
      url: repo.cloneUrl,
      ref,
      remoteRef: 'refs/heads/main',
      force: true,
    });
  });
  await write(repo, { kept: '1' });
  expect(await read(repo, 'dropped')).toBeUndefined();
  expect(await gitea.api.readFile(repo.name, 'dropped')).toBeUndefined();

  const branch = 'side';
  await other.write(repo, { a: '1' }, { head: branch });
  await write(repo, { b: '1' }, { branch });
  await gitea.api.request('DELETE', `/repos/${repo.name}/branches/${branch}`);
  await expect(write(repo, { b: '1' }, { branch })).rejects.toThrow(
    'has no branch side',
  );
  await other.write(repo, { a: '2' }, { head: branch });
  expect((await write(repo, { b: '1' }, { branch })).outcome).toBe('landed');
  expect(await gitea.api.readFile(repo.name, 'a', branch)).toBe('2');
});

it.each<[string, (reply: Buffer) => Buffer | undefined]>([
  ['breaks off', () => undefined],
  ['ends early', reply => reply.subarray(0, reply.length - 300)],
  [
    'is garbled',
    reply => reply.fill(7, reply.length - 400, reply.length - 390),
  ],
])('waits, and then writes, after a download that %s', async (_, change) => {
  const repo = await newRepo(2);
  const { write, read } = backend();
  await write(repo, { a: '1' });
  await other.write(repo, { b: noise('b') });
  tamper.pack = change;
  await expect(write(repo, { a: '2' })).rejects.toMatchObject({
    name: 'StepDelay',
  });
  expect((await write(repo, { a: '2' })).outcome).toBe('landed');
  expect(await read(repo, 'b')).toBe(noise('b'));
});

it('finds its own commit after a push that got no answer, and after a restart', async () => {
  const repo = await newRepo(2);
  const { write } = backend();
  const own = { trailer: 'Rollout: 1' };
  tamper.push = () => undefined;
  await expect(write(repo, { a: '1' }, own)).rejects.toThrow('waiting for');
  const commit = await gitea.api.headOf(repo.name);
  for (const b of ['1', '2']) await other.write(repo, { b });
  for (const again of [write, backend().write]) {
    expect(await again(repo, { a: '1' }, own)).toMatchObject({
      outcome: 'landed',
      commit,
    });
    expect((await again(repo, { a: '1' })).outcome).toBe('unchanged');
    expect((await counted(() => again(repo, { a: '1' }))).packs).toBe(0);
  }
});

it('keeps only objects on disk, and starts anew if they are lost', async () => {
  const repo = await newRepo(2);
  const { dir, write, checkouts } = backend();
  await write(repo, { a: '1' });
  const files = filesIn(dir);
  expect(files.filter(path => !path.includes('/objects/'))).toEqual([]);
  fs.rmSync(files.find(path => path.endsWith('.pack'))!);
  await expect(write(repo, { 'apps/0/0': '2' })).rejects.toMatchObject({
    name: 'StepDelay',
  });
  expect((await write(repo, { 'apps/0/0': '2' })).outcome).toBe('landed');
  await checkouts.close();
  expect(fs.readdirSync(dir)).toEqual([]);
});

it.each<Bounds>([
  { repos: 1, bytes: Infinity },
  { repos: 9, bytes: 150 * KIB },
])('stays within %o, and lets work in a dropped copy finish', async bounds => {
  const [one, two] = [await newRepo(), await newRepo()];
  const { dir, write, read } = backend(bounds);
  const { outcome } = await write(
    one,
    { a: '1' },
    { confirm: async () => void (await read(two, 'a')) },
  );
  expect(outcome).toBe('landed');
  expect(fs.readdirSync(dir)).toHaveLength(1);
  expect((await counted(() => read(two, 'a'))).packs).toBe(0);
  expect((await counted(() => read(one, 'a'))).packs).toBe(1);
  expect(fs.readdirSync(dir)).toHaveLength(1);
});
