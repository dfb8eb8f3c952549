import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import {
  allEnded,
  isRunning,
  logged,
  startOwner,
  temporaryFolders,
} from './__testUtils__/host';
import {
  connectionOf,
  shell,
  TestNamespace,
} from './__testUtils__/TestNamespace';
import { ApiClient } from './api/ApiClient';
import { findBinaries } from './install/findBinaries';
import { waitFor } from './processes/waitFor';
import { LocalStack, startLocalStack } from './startLocalStack';

const newFolder = temporaryFolders();
const kubernetesVersion = process.env.THROUGHLINE_TEST_KUBERNETES_VERSION;
const cleanUps: Array<() => unknown> = [];

// On an empty cache, the install takes longer than a test may.
beforeAll(
  () => findBinaries({ kubernetesVersion, onProgress: () => {} }),
  600_000,
);

afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
});

async function accepts(server: string): Promise<boolean> {
  const socket = connect(Number(new URL(server).port), '127.0.0.1');
  return once(socket, 'connect')
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

/** Puts scripts on `PATH` in place of the servers. Each leaves its pid in the returned folder. */
function useScriptedServers(apiServer: string): string {
  const bin = newFolder();
  for (const name of [
    'etcd',
    'kube-apiserver',
    'kube-controller-manager',
    'kube-scheduler',
    'kubectl',
  ]) {
    const body = name === 'kube-apiserver' ? apiServer : 'exec sleep 300';
    const script = `[ "$1" = --version ] && echo v1.34.0 && exit\necho $$ > "${bin}/${name}.pid"\n${body}`;
    writeFileSync(join(bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }
  const original = { ...process.env };
  Object.assign(process.env, {
    PATH: `${bin}:${original.PATH}`,
    XDG_CACHE_HOME: newFolder(),
  });
  cleanUps.push(() => (process.env = original));
  return bin;
}

describe('startLocalStack', () => {
  it('leaves nothing running after a crash, and resumes the same cluster without repeating a task', async () => {
    const [dataDir, scratch] = [newFolder(), newFolder()];
    const ownerLog = join(scratch, 'owner.log');
    const owner = await startOwner(
      `localStack.startLocalStack(${JSON.stringify({ dataDir, kubernetesVersion })})
         .then(({ kubeconfig, binDir, server }) => console.log(JSON.stringify({ kubeconfig, binDir, server })));`,
      ownerLog,
    );
    cleanUps.push(owner.stop);
    const first: LocalStack = JSON.parse(
      (await logged(ownerLog, /^{.*}$/m))[0],
    );
    await expect(startLocalStack({ dataDir })).rejects.toThrow(
      `in use by the local stack of process ${owner.pid}`,
    );

    const before = await TestNamespace.create(first);
    await before.createPod('api', 'api:1');
    await before.createJob({ command: ['echo', 'kept'] }, { name: 'finished' });
    await before.createJob(
      shell(
        `echo run >> "${scratch}/runs"; sleep 300 & echo $$$$ $! $PPID; wait`,
      ),
      {
        pod: { restartPolicy: 'OnFailure' },
      },
    );
    const { pids } = await before.printedPids();
    const finished = await before.endedPod('finished');
    const workload = await before.pod(
      'api',
      ({ status }) => status?.phase === 'Running',
    );
    const token = (await before.kubectl('create', 'token', 'default')).trim();

    process.kill(owner.pid, 'SIGKILL');
    await allEnded(pids);
    await waitFor(
      'the API server to go',
      async () => !(await accepts(first.server)),
    );

    const second = await startLocalStack({ dataDir, kubernetesVersion });
    cleanUps.push(second.stop);
    const after = new TestNamespace(second, before.name);
    expect((await after.endedPod('task')).status).toMatchObject({
      phase: 'Failed',
      containerStatuses: [
        { state: { terminated: { reason: 'ContainerStatusUnknown' } } },
      ],
    });
    expect(readFileSync(join(scratch, 'runs'), 'utf8')).toBe('run\n');
    expect(await after.log(finished)).toBe('kept\n');
    expect(await after.pods('api')).toEqual([workload]);
    await expect(
      new ApiClient({ ...connectionOf(second), token }).get('/apis'),
    ).resolves.toHaveProperty('groups');

    // Neither a stubborn task nor an open watch holds up the stop.
    await after.createJob(
      shell('trap "" TERM; sleep 300 & echo $$$$ $!; wait'),
      { name: 'stubborn' },
    );
    const stubborn = await after.printedPids('stubborn');
    (
      await after.api.open(
        'GET',
        after.path('pods?watch=true&resourceVersion=0'),
      )
    ).on('error', () => {});
    const stoppedAt = Date.now();
    await second.stop();
    expect(Date.now() - stoppedAt).toBeLessThan(15_000);
    expect(stubborn.pids.map(isRunning)).toEqual([false, false]);
    expect(await accepts(second.server)).toBe(false);
  }, 240_000);

  it('quotes the log of a server that dies during the start, and frees the folder', async () => {
    useScriptedServers('echo unknown flag >&2; exit 2');
    const dataDir = newFolder();
    const failure =
      /kube-apiserver exited with code 2.*kube-apiserver\.log:\nunknown flag/s;
    await expect(startLocalStack({ dataDir })).rejects.toThrow(failure);
    await expect(startLocalStack({ dataDir })).rejects.toThrow(failure);
  });

  it('stops what it had started when the start is cancelled', async () => {
    const bin = useScriptedServers('exec sleep 300');
    const controller = new AbortController();
    const starting = startLocalStack({
      dataDir: newFolder(),
      signal: controller.signal,
    });
    const pids = await Promise.all(
      ['etcd', 'kube-apiserver'].map(async name =>
        Number((await logged(join(bin, `${name}.pid`), /^\d+/))[0]),
      ),
    );
    controller.abort(new Error('cancelled'));
    await expect(starting).rejects.toThrow('cancelled');
    expect(pids.map(isRunning)).toEqual([false, false]);
  });
});
