import { isFinished } from '@throughline/backstage-plugin-common';
import { freePort, waitFor } from '@throughline/local-stack';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { KUBECONFIG, kubectlIn } from './harness/cluster';
import { context, holdUntil, spec, task } from './harness/documents';
import type { Exchange } from './rig/FaultProxy';
import { putFile } from './rig/putFile';
import type { Replica } from './rig/Replica';
import { Rig } from './rig/Rig';

const APPS = [
  'alone',
  'relayed',
  'fenced',
  'strayed',
  'tasked',
  'patient',
  'silent',
  'trailing',
  'handed',
];
const rig = new Rig({
  parent: process.env.THROUGHLINE_TEST_DIR!,
  kubeconfig: KUBECONFIG,
  postgresUrl:
    process.env.BACKSTAGE_TEST_DATABASE_POSTGRES18_CONNECTION_STRING!,
});
const requests: Exchange[] = [];
let api: Replica;
let workers: Replica[];
let metricsUrl: string;

const kubectl = (app: string) => kubectlIn(rig.namespace(app, 'dev'));
const imageOf = async (app: string) =>
  (await kubectl(app).get('deployment/api')).spec.template.spec.containers[0]
    .image;
const release = (app: string, tag: string) =>
  api.api.createRelease(app, { images: { api: `app:${tag}` } });
const rolloutOf = (
  app: string,
  id: number,
  until = (rollout: any) => isFinished(rollout.state),
) =>
  waitFor(
    `release ${id} of ${app}`,
    async () => {
      const { rollout } = (await api.api.getRelease(app, id)).stages[0];
      if (rollout && until(rollout)) return rollout;
      throw new Error(rollout?.reason);
    },
    { timeoutMs: 60_000 },
  );
const succeeds = async (app: string, id: number) =>
  expect(await rolloutOf(app, id)).toMatchObject({ state: 'Succeeded' });
const writeOf =
  (app: string, rest: string) =>
  ({ method, path }: Exchange) =>
    method !== 'GET' && path.includes(`${rig.namespace(app, 'dev')}/${rest}`);

function describeApp(app: string, more: object = {}, ...documents: object[]) {
  putFile(rig.fileOf(app, 'app.yaml'), [
    context(app, { releaseOn: 'request', ...more }),
    ...documents,
  ]);
  putFile(rig.fileOf(app, 'api.yaml'), spec());
}

/** Freezes the replica that sends a write, with the write still on its way. */
async function freezeAt(
  matches: (exchange: Exchange) => boolean,
  cause: () => Promise<unknown>,
) {
  const [held] = await Promise.all([rig.cluster.hold(matches), cause()]);
  const frozen = workers.find(({ name }) => name === held.from)!;
  frozen.freeze();
  return { frozen, land: held.release };
}

beforeAll(async () => {
  await rig.start(Object.fromEntries(APPS.map(app => [app, `dir:${app}`])));
  for (const app of APPS) describeApp(app);
  rig.cluster.intercept(exchange => void requests.push(exchange));
  api = await rig.addReplica('api', {
    loop: { enabled: false, stalledAfter: '3s' },
  });
  const settings = { loop: { lease: '3s', watchTimeout: '12s' } };
  workers = [
    await rig.addReplica('a', settings),
    await rig.addReplica('b', settings),
  ];
  process.env.METRICS_PORT = String(await freePort());
  metricsUrl = `http://127.0.0.1:${process.env.METRICS_PORT}/metrics`;
  await api.start();
  delete process.env.METRICS_PORT;
}, 240_000);
afterEach(() => workers.forEach(worker => worker.thaw()));
afterAll(() => rig.stop());

// In order: the first test starts the workers, and the last stops one.
describe('replicas on PostgreSQL', () => {
  it('an API-only one keeps what it accepts, and says that nobody runs the loop until somebody does', async () => {
    await release('alone', '1');
    const stalled = await waitFor('a stall', async () => {
      const health = await api.health();
      return health.code === 503 && health;
    });
    expect(stalled).toEqual({
      code: 503,
      status: 'stalled',
      loop: false,
      problems: [expect.stringContaining('No replica has run the loop')],
    });
    expect(await (await fetch(metricsUrl)).text()).toMatch(
      /^throughline_loop_stalled\S* 1$/m,
    );
    expect(requests).toEqual([]);

    await Promise.all(workers.map(worker => worker.start()));
    await succeeds('alone', 1);
    await waitFor(
      'the stall to end',
      async () => (await api.health()).status === 'ok',
    );
    expect(await workers[0].health()).toEqual({
      code: 200,
      status: 'ok',
      loop: true,
      problems: [],
    });
  });

  it('an abort sent to one reaches the one that holds the stage', async () => {
    describeApp(
      'relayed',
      { preDeploymentTasks: ['wait'] },
      task('wait', holdUntil(join(rig.dir, 'never'))),
    );
    await release('relayed', '1');
    await rolloutOf('relayed', 1, ({ reason }) =>
      /running as Job/.test(reason),
    );
    await api.api.abort('relayed', 'dev');
    await waitFor(
      'the Job to be stopped',
      async () => (await kubectl('relayed').list('jobs')).length === 0,
    );
    expect(
      requests.filter(({ from, method }) => from === 'api' && method !== 'GET'),
    ).toEqual([]);
  });

  it('one that was frozen past its lease overwrites nothing, neither with the write on its way nor after it wakes', async () => {
    await release('fenced', '1');
    await succeeds('fenced', 1);
    const { frozen, land } = await freezeAt(
      writeOf('fenced', 'deployments'),
      () => release('fenced', '2'),
    );
    await release('fenced', '3');
    await succeeds('fenced', 3);
    const since = requests.length;
    expect(await land()).toBe(409);
    frozen.thaw();
    await waitFor('the woken replica to look again', () =>
      requests
        .slice(since)
        .some(
          ({ from, method, path }) =>
            from === frozen.name &&
            method === 'GET' &&
            path.endsWith('fenced-dev/deployments/api'),
        ),
    );
    await release('alone', '2');
    await succeeds('alone', 2);
    expect(
      requests.slice(since).filter(writeOf('fenced', 'deployments')),
    ).toEqual([]);
    expect(await imageOf('fenced')).toBe('app:3');
  });

  it('an object that a frozen one creates too late is pruned, but not one that a person restores', async () => {
    putFile(rig.fileOf('strayed', 'extra.yaml'), spec());
    const { frozen, land } = await freezeAt(
      writeOf('strayed', 'deployments/extra'),
      () => release('strayed', '1'),
    );
    const {
      metadata,
      spec: { ports },
    } = await waitFor('the Service', () =>
      kubectl('strayed').get('service/extra'),
    );
    rmSync(rig.fileOf('strayed', 'extra.yaml'));
    await release('strayed', '2');
    await api.api.confirmRemoval('strayed', 2);
    await succeeds('strayed', 2);
    await kubectl('strayed').apply({
      apiVersion: 'v1',
      kind: 'Service',
      metadata: { name: 'extra', labels: metadata.labels },
      spec: { ports },
    });
    expect(await land()).toBe(201);
    await waitFor('the Deployment to be pruned', async () =>
      (await api.api.listEvents('strayed')).items.some(({ message }) =>
        /Deployment extra came back/.test(message),
      ),
    );
    frozen.thaw();
    expect(await kubectl('strayed').names('deployments,services')).toEqual([
      'Deployment/api',
      'Service/api',
      'Service/extra',
    ]);
  });

  it('a Job that a frozen one creates too late is stopped', async () => {
    describeApp(
      'tasked',
      { preDeploymentTasks: ['wait'] },
      task('wait', holdUntil(join(rig.dir, 'never'))),
    );
    const { frozen, land } = await freezeAt(writeOf('tasked', 'jobs'), () =>
      release('tasked', '1'),
    );
    describeApp('tasked');
    await release('tasked', '2');
    await succeeds('tasked', 2);
    expect(await land()).toBe(201);
    await waitFor(
      'the Job to be stopped',
      async () => (await kubectl('tasked').list('jobs')).length === 0,
    );
    frozen.thaw();
  });

  it("a Job's create waits out a 409 from a quota and a Retry-After, and is not taken for lost", async () => {
    describeApp(
      'patient',
      { preDeploymentTasks: ['once'] },
      task('once', 'true'),
    );
    const answers = [
      { status: 409, body: { reason: 'Conflict' } },
      { status: 429, headers: { 'retry-after': '2' } },
    ];
    const times: number[] = [];
    const remove = rig.cluster.intercept(exchange =>
      writeOf('patient', 'jobs?')(exchange)
        ? answers[times.push(Date.now()) - 1]
        : undefined,
    );
    await release('patient', '1');
    await succeeds('patient', 1);
    remove();
    expect(times).toHaveLength(3);
    expect(times[2] - times[1]).toBeGreaterThanOrEqual(1_990);
  });

  it("a task keeps its exit code and output when the watch of pods trails its Job's", async () => {
    describeApp(
      'trailing',
      { preDeploymentTasks: ['brief'] },
      task('brief', 'echo last words; exit 3', { retries: 0 }),
    );
    const ofPods = ({ path }: Exchange) => path.startsWith('/api/v1/pods?');
    // Renewals are held back too.
    const over = Promise.withResolvers<void>();
    const remove = rig.cluster.intercept(exchange =>
      ofPods(exchange) ? over.promise : undefined,
    );
    const stalled = [...rig.cluster.watches].filter(ofPods);
    for (const watch of stalled) watch.stalled = true;
    try {
      await release('trailing', '1');
      const { id, reason } = await rolloutOf('trailing', 1);
      expect(reason).toContain('exited with code 3');
      const [check] = (await api.api.getRollout('trailing', id)).checks;
      expect(
        (await api.api.getCheckLogs('trailing', id, check.id)).attempts,
      ).toMatchObject([{ text: 'last words\n' }]);
    } finally {
      remove();
      over.resolve();
      for (const watch of stalled) watch.expire();
    }
  });

  it('a watch that goes silent is connected anew, with no list', async () => {
    const ofDeployments = ({ path }: Exchange) =>
      path.startsWith('/apis/apps/v1/deployments?');
    const since = requests.length;
    for (const watch of [...rig.cluster.watches].filter(ofDeployments))
      watch.stalled = true;
    await release('silent', '1');
    await succeeds('silent', 1);
    expect(workers.map(worker => worker.log()).join()).toMatch(
      /watch of \S+deployments in cluster local went silent/,
    );
    expect(
      requests
        .slice(since)
        .filter(ofDeployments)
        .filter(({ path }) => !path.includes('watch=true')),
    ).toEqual([]);
  });

  it('one that is told to stop finishes its write, and the other takes over the same Job', async () => {
    const gate = join(rig.dir, 'gate');
    describeApp(
      'handed',
      { preDeploymentTasks: ['wait'] },
      task('wait', holdUntil(gate)),
    );
    const [held] = await Promise.all([
      rig.cluster.hold(writeOf('handed', 'jobs')),
      release('handed', '1'),
    ]);
    const stopped = workers.find(({ name }) => name === held.from)!.stop();
    await held.release();
    expect(await stopped).toBe(0);
    writeFileSync(gate, '');
    await succeeds('handed', 1);
    expect(requests.filter(writeOf('handed', 'jobs?'))).toHaveLength(1);
    expect(readFileSync(`${gate}.runs`, 'utf8')).toBe('run\n');
  });
});
