import { extractContext } from '@throughline/backstage-plugin-common';
import { ROOT_CONTEXT, trace } from '@opentelemetry/api';
import {
  freePort,
  startProcess,
  waitFor,
  type ManagedProcess,
} from '@throughline/local-stack';
import { execFile, execFileSync } from 'node:child_process';
import { existsSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { runCli } from './harness/cli';
import { cloneCheckout } from './harness/cloneCheckout';
import { DEPLOYED_KINDS, kubectlIn } from './harness/cluster';
import { blocksOf, namesInRow } from './harness/manual';
import { userEnv } from './harness/userShell';

// The README, followed in a clone. It has a control plane of its own, since starting and stopping that is part of the journey.
const clone = join(
  realpathSync(process.env.THROUGHLINE_TEST_DIR!),
  "newcomer's clone",
);
const dataDir = join(clone, '.local');
const output = join(process.env.THROUGHLINE_TEST_DIR!, 'npm-start.log');
const CI = {
  traceId: '4bf92f3577b34da6a3ce929d0e0e4736',
  spanId: '00f067aa0ba902b7',
};
let demo: ManagedProcess | undefined;
let env: Record<string, string>;

async function start() {
  const starts = () =>
    existsSync(output)
      ? readFileSync(output, 'utf8').split('Throughline is running').length - 1
      : 0;
  const before = starts();
  demo = await startProcess({
    name: 'the demo',
    command: 'npm',
    args: ['start', '--', '--port', String(await freePort())],
    cwd: clone,
    env: userEnv(),
    logFile: output,
    graceMs: 30_000,
  });
  const died = new AbortController();
  void demo.exited.then(() =>
    died.abort(new Error(readFileSync(output, 'utf8'))),
  );
  await waitFor('the demo to print its URL', () => starts() > before, {
    timeoutMs: 600_000,
    signal: died.signal,
  });
  const variables = execFileSync(
    'sh',
    ['-c', '. "$0" && env', join(dataDir, 'env')],
    { encoding: 'utf8', env: { PATH: process.env.PATH } },
  );
  env = Object.fromEntries(
    variables
      .trim()
      .split('\n')
      .map(line => line.split(/=(.*)/)),
  );
}

const cli = (...args: string[]) => runCli(args, env);
const cliJson = async (...args: string[]) =>
  JSON.parse((await cli(...args, '--json')).stdout);
const states = async () =>
  (await cliJson('status', 'shop')).stages.map((stage: any) => [
    stage.name,
    stage.rollout?.state,
  ]);

beforeAll(async () => {
  await cloneCheckout(clone);
  await start();
}, 900_000);
afterAll(async () => {
  await demo?.stop();
  // Gigabytes, which in CI are held in memory.
  rmSync(join(clone, 'node_modules'), { recursive: true, force: true });
}, 120_000);

describe("the newcomer's journey", () => {
  it('finds shop rolling through dev and hardening, linked to a CI run, and prod waiting', async () => {
    expect(readFileSync(output, 'utf8')).toContain(
      `${env.THROUGHLINE_URL}/catalog/default/component/shop/deployments`,
    );
    const { release } = await cliJson('status', 'shop');
    await waitFor(
      'hardening to succeed',
      async () => {
        const { rollout } = (await cliJson('status', 'shop')).stages[1];
        return rollout?.release === release.id && rollout.state === 'Succeeded';
      },
      { timeoutMs: 90_000 },
    );

    expect(await states()).toEqual([
      ['dev', 'Succeeded'],
      ['hardening', 'Succeeded'],
      ['prod', undefined],
    ]);
    const [{ spans }] = (await cliJson('trace', 'shop', 'dev')).rollouts;
    expect(spans[0].links).toEqual([
      expect.objectContaining({
        kind: 'ci',
        traceId: release.traceparent.split('-')[1],
      }),
    ]);
    expect(
      execFileSync(
        'kubectl',
        [
          'get',
          'namespaces',
          '--output=name',
          `--cache-dir=${dataDir}/kubectl`,
        ],
        { env, encoding: 'utf8' },
      ),
    ).toContain('namespace/shop-hardening');
  });

  it('releases from CI, promotes to prod, and follows the links back', async () => {
    const flags = [
      '--image',
      'api=traefik/whoami:v1.11.1',
      '--commit',
      'abc1234',
      '--metadata',
      'ticket=SHOP-7',
      '--metadata',
      'team=release',
    ];
    expect(
      await cli(
        'release',
        'shop',
        ...flags,
        '--traceparent',
        `00-${CI.traceId}-${CI.spanId}-01`,
        '--wait',
        'hardening',
      ),
    ).toMatchObject({ code: 0 });
    // The source is a folder, which only someone who asks for the commits is told.
    expect((await cli('changes', 'shop', 'prod')).stdout).toContain(
      'not in a repo',
    );
    expect(await cli('promote', 'shop', 'prod', '--wait')).toMatchObject({
      code: 0,
      stdout: expect.not.stringContaining('commits'),
    });

    const { rollouts } = await cliJson('trace', 'shop', 'prod');
    const [prod, hardening, dev] = rollouts;
    const rootOf = ({ traceId, spans }: any) => ({
      traceId,
      spanId: spans[0].spanId,
      kind: 'promotion',
    });
    expect(rollouts.map(({ stage }: any) => stage)).toEqual([
      'prod',
      'hardening',
      'dev',
    ]);
    expect(new Set(rollouts.map(({ traceId }: any) => traceId)).size).toBe(3);
    expect(prod.spans[0].links).toEqual([
      rootOf(hardening),
      { ...CI, kind: 'ci' },
    ]);
    expect(hardening.spans[0].links).toEqual([
      rootOf(dev),
      { ...CI, kind: 'ci' },
    ]);
    expect(dev.spans[0].links).toEqual([{ ...CI, kind: 'ci' }]);

    const pathOf = (span: any): string => {
      const parent = prod.spans.find(
        ({ spanId }: any) => spanId === span.parentSpanId,
      );
      return parent ? `${pathOf(parent)}/${span.name}` : '';
    };
    const tasks = prod.spans.filter(
      (span: any) => span.attributes['throughline.span.kind'] === 'task',
    );
    expect(
      tasks.map((span: any) => [pathOf(span), span.attributes.team]),
    ).toEqual([
      ['/pre-tasks/migrate', 'release'],
      ['/deploy/api/pre-tasks/check-config', 'checkout'],
      ['/deploy/api/post-tasks/smoke', 'checkout'],
      ['/deploy/web/post-tasks/smoke', 'release'],
      ['/post-tasks/announce', 'release'],
    ]);
    for (const span of prod.spans) {
      expect(span.attributes).toMatchObject({
        ticket: 'SHOP-7',
        tier: 'critical',
        'deployment.environment.name': 'prod',
        'vcs.ref.head.revision': 'abc1234',
      });
    }
  });

  it("sees the metadata in the tasks' own output, the workload's beating the app's", async () => {
    const kubectl = kubectlIn('shop-prod', env.KUBECONFIG);
    const printed = async (name: string) =>
      JSON.parse(
        /^[^{]*(\{.*\})/.exec(
          await kubectl.run('logs', `--selector=throughline.dev/task=${name}`),
        )![1],
      );
    const shared = { ticket: 'SHOP-7', tier: 'critical' };
    expect(await printed('migrate')).toMatchObject({
      stage: 'prod',
      workload: null,
      metadata: { ...shared, team: 'release' },
    });
    expect(await printed('check-config')).toMatchObject({
      stage: 'prod',
      workload: 'api',
      metadata: { ...shared, team: 'checkout' },
    });
  });

  it("finds the objects in the cluster, carrying prod's trace", async () => {
    const kubectl = kubectlIn('shop-prod', env.KUBECONFIG);
    const [prod] = (await cliJson('trace', 'shop', 'prod')).rollouts;
    expect(await kubectl.names(DEPLOYED_KINDS)).toEqual(
      expect.arrayContaining([
        ...['Deployment', 'Service', 'Ingress', 'PodDisruptionBudget'].flatMap(
          kind => [`${kind}/api`, `${kind}/web`],
        ),
        'HorizontalPodAutoscaler/api',
      ]),
    );
    expect(
      (await kubectl.get('deployment', 'api')).status.availableReplicas,
    ).toBe(4);

    for (const object of await kubectl.list(`${DEPLOYED_KINDS},jobs,pods`)) {
      const carried = trace.getSpanContext(
        extractContext(ROOT_CONTEXT, object),
      );
      expect(carried?.traceId).toBe(prod.traceId);
      expect(prod.spans.map(({ spanId }: any) => spanId)).toContain(
        carried?.spanId,
      );
      expect(object.metadata.labels).toMatchObject({
        'backstage.io/kubernetes-id': 'shop',
        'app.kubernetes.io/part-of': 'shop',
      });
    }
  });

  it('finds each name that docs/reference/compatibility.md promises', async () => {
    const kubectl = kubectlIn('shop-prod', env.KUBECONFIG);
    const deployment = await kubectl.get('deployment', 'api');
    const [job] = await kubectl.list('jobs');
    const variablesOf = ({ spec }: any) =>
      Object.fromEntries(
        spec.template.spec.containers[0].env.map(({ name, value }: any) => [
          name,
          value,
        ]),
      );
    const [{ spans }] = (await cliJson('trace', 'shop', 'prod')).rollouts;

    for (const [row, found] of [
      ['Labels of a deployed object', deployment.metadata.labels],
      ['Annotations of a deployed object', deployment.metadata.annotations],
      ['Variables of a workload', variablesOf(deployment)],
      ["Labels of a task's Job", job.metadata.labels],
      ['Variables of a task', variablesOf(job)],
      [
        'Fields of `THROUGHLINE_CONTEXT`',
        JSON.parse(variablesOf(job).THROUGHLINE_CONTEXT),
      ],
      ...spans.map((span: any) => [
        'Attributes of every span',
        span.attributes,
      ]),
    ])
      expect(
        namesInRow('docs/reference/compatibility.md', row).filter(
          name => !(name in found),
        ),
      ).toEqual([]);
  });

  it("runs the README's commands from a second terminal", async () => {
    const { text } = blocksOf('README.md').find(block =>
      block.text.startsWith('. .local/env'),
    )!;
    await waitFor(
      'tickets to reach prod',
      async () => (await cli('trace', 'tickets', 'prod')).code === 0,
      { timeoutMs: 90_000 },
    );
    const { stdout } = await promisify(execFile)('bash', ['-ec', text], {
      cwd: clone,
      env: { ...userEnv(), KUBECACHEDIR: join(dataDir, 'kubectl') },
    });
    expect(stdout).toMatch(/^api-\S+ +1\/1 +Running/m);
    expect(stdout).toContain('tickets-hardening');
  }, 240_000);

  it('hears from the doctor of what the demo breaks on purpose, and nothing else', async () => {
    const { code, stdout } = await cli('doctor', '--json');
    expect(code).toBe(1);
    expect(
      JSON.parse(stdout)
        .findings.filter(({ status }: any) => status !== 'ok')
        .map(({ message }: any) => message),
    ).toEqual([
      expect.stringMatching(/^Watches of Kubernetes that are broken/),
      expect.stringMatching(/^Cluster stores cannot be used/),
      expect.stringMatching(/^coupons: api.yaml: unknown key/),
    ]);
  });

  it('stops everything with Ctrl-C, and finds the history again at the next start', async () => {
    const running = () =>
      execFileSync('ps', ['-A', '-ww', '-o', 'args='], { encoding: 'utf8' })
        .split('\n')
        .filter(line => line.includes(dataDir));
    const before = await cliJson('trace', 'shop', 'prod');
    const { release } = await cliJson('status', 'shop');
    expect(running().length).toBeGreaterThanOrEqual(6);

    // A terminal signals the whole group.
    process.kill(-demo!.pid, 'SIGINT');
    await demo!.exited;
    expect(readFileSync(output, 'utf8')).toMatch(/Stopping\n$/);
    await waitFor('the last process to end', () => running().length === 0, {
      timeoutMs: 5_000,
    });

    await start();
    expect(await cliJson('trace', 'shop', 'prod')).toEqual(before);
    expect((await cliJson('status', 'shop')).release).toEqual(release);
    expect(
      (await kubectlIn('shop-prod', env.KUBECONFIG).get('deployment', 'api'))
        .spec.replicas,
    ).toBe(4);
  }, 240_000);
});
