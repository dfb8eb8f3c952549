import {
  GATEWAY,
  installProgram,
  pushProgramImage,
  waitFor,
} from '@throughline/local-stack';
import { join } from 'node:path';
import { context, task } from '../harness/documents';
import { LIGHT, NodePortal, RESTRICTED } from './harness/NodePortal';
import { Load, served } from './harness/traffic';

const portal = new NodePortal({
  config: () => ({
    throughline: { platform: { scopes: { edge: { gateway: GATEWAY } } } },
  }),
});
let v1: string;
let v2: string;
beforeAll(async () => {
  [v1, v2] = await Promise.all([
    portal.pushImage('1'),
    portal.pushImage('2'),
    portal.start(),
  ]);
});
afterAll(() => portal.stop());

const ONE_POD = { replicas: { minimum: 1, maximum: 1, singleton: false } };

/** Deploys version 1, and starts to send it requests. */
async function underLoad(app: string, more: object = {}) {
  await portal.addApp(app, {
    'context.yaml': context(app),
    'web.yaml': portal.webSpec(app, v1, more),
  });
  await portal.succeeded(app, 'dev', 1);
  await served(portal.host(app), '1');
  return new Load(portal.host(app));
}

const release = (app: string, image: string) =>
  portal.api.createRelease(app, { images: { web: image } });

async function expectNoFailedRequest(app: string, load: Load, version: string) {
  await portal.drained(app);
  await load.settlesOn(version);
  const { replies, failures } = await load.stop();
  expect(failures).toEqual({});
  return replies;
}

// Jest would run each describe block after the one before, so there are none.

it.concurrent.each([
  ['an Ingress', 'ingress', {}],
  ['an HTTPRoute', 'route', { scope: 'edge' }],
])(
  'no request fails in a rollout and a rollback behind %s',
  async (_, app, more) => {
    const load = await underLoad(app, {
      ingress: [{ host: portal.host(app), ...more }],
    });

    await release(app, v2);
    await portal.succeeded(app, 'dev', 2);
    await load.settlesOn('2');
    await portal.api.rollBack(app, 'dev');
    expect((await portal.nth(app, 'dev', 3)).state).toBe('Succeeded');

    await expectNoFailedRequest(app, load, '1');
  },
);

it.concurrent(
  'no request fails when a rollout is aborted halfway, and then rolled back',
  async () => {
    const load = await underLoad('aborted');

    await release('aborted', v2);
    await served(portal.host('aborted'), '2');
    await portal.api.abort('aborted', 'dev');
    expect((await portal.nth('aborted', 'dev', 2)).state).toBe('Aborted');
    await portal.api.rollBack('aborted', 'dev');
    expect((await portal.nth('aborted', 'dev', 3)).state).toBe('Succeeded');

    const replies = await expectNoFailedRequest('aborted', load, '1');
    expect(replies['2 200']).toBeGreaterThan(0);
  },
);

/** The spans of a rollout's one pod: its own, and then its children. */
async function podSpansOf(app: string, number: number) {
  const { id } = await portal.rollout(app, 'dev', number);
  return waitFor(`the spans of ${app}'s pod`, async () => {
    const { spans } = (await portal.api.getTrace(app, id)).rollouts[0];
    const own = spans.filter(({ attributes }) => attributes['k8s.pod.name']);
    return own.length > 0 ? own : undefined;
  });
}

it.concurrent(
  "the trace shows a pod's image pull, as long as the kubelet says",
  async () => {
    const image = await portal.pushImage('pulled');
    await portal.addApp('pulled', {
      'context.yaml': context('pulled'),
      'web.yaml': portal.webSpec('pulled', image, ONE_POD),
    });
    await portal.succeeded('pulled', 'dev', 1);

    const spans = await podSpansOf('pulled', 1);
    const [{ metadata, spec }] = await portal.kubectl('pulled').list('pods');
    expect(spans.map(({ name, status }) => `${name} ${status}`)).toEqual(
      [
        `pod ${metadata.name}`,
        'schedule',
        'prepare',
        `pull ${image}`,
        'start web',
        'ready',
      ].map(name => `${name} ok`),
    );
    const { attributes, startTime, endTime } = spans[3];
    expect(attributes).toMatchObject({
      'k8s.node.name': spec.nodeName,
      'container.image.name': image.replace(/:pulled$/, ''),
    });
    const { message } = (await portal.kubectl('pulled').list('events')).find(
      ({ reason }) => reason === 'Pulled',
    );
    const [, minutes = 0, rest, unit] =
      /\((?:(\d+)m)?([\d.]+)(m?s) including waiting\)/.exec(message)!;
    expect(Date.parse(endTime!) - Date.parse(startTime)).toBe(
      Math.round(
        Number(minutes) * 60_000 + Number(rest) * (unit === 's' ? 1000 : 1),
      ),
    );
    expect(message).toContain(
      `Image size: ${attributes['throughline.image.bytes']} bytes`,
    );
  },
);

// The deadline, which these would otherwise wait for, is ten minutes.
async function expectQuickFailure(app: string, cause: RegExp) {
  const { state, reason, createdAt, finishedAt } = await portal.nth(
    app,
    'dev',
    2,
  );
  expect([state, reason]).toEqual(['Failed', expect.stringMatching(cause)]);
  expect(Date.parse(finishedAt!) - Date.parse(createdAt)).toBeLessThan(20_000);
}

it.concurrent(
  'a release fails within seconds if its image is missing',
  async () => {
    const load = await underLoad('missing', ONE_POD);
    await release('missing', v1.replace(/:1$/, ':never-pushed'));
    await expectQuickFailure(
      'missing',
      /cannot pull image \S+:never-pushed: the registry does not have it/,
    );
    expect((await podSpansOf('missing', 2)).at(-1)).toMatchObject({
      name: expect.stringMatching(/^pull \S+:never-pushed$/),
      statusMessage: expect.stringContaining('not found'),
    });
    await expectNoFailedRequest('missing', load, '1');
  },
);

it.concurrent(
  'a release fails within seconds if its pods are refused',
  async () => {
    const load = await underLoad('refused', ONE_POD);
    await portal.kubectl('refused').apply({
      apiVersion: 'v1',
      kind: 'LimitRange',
      metadata: { name: 'small' },
      spec: { limits: [{ type: 'Container', max: { memory: '1Gi' } }] },
    });
    portal.write('refused', {
      'web.yaml': portal.webSpec('refused', v2, {
        ...ONE_POD,
        resources: { ...LIGHT, limits: { memory: '2Gi' } },
      }),
    });
    await expectQuickFailure(
      'refused',
      /refused: .*maximum memory usage per Container is 1Gi/,
    );
    await expectNoFailedRequest('refused', load, '1');
  },
);

it.concurrent(
  'a release fails with the exit code and last words of a crash',
  async () => {
    const load = await underLoad('crash', ONE_POD);
    await release(
      'crash',
      await portal.pushImage('3', { crash: 'fatal: no database' }),
    );

    const { id, state, reason } = await portal.rollout('crash', 'dev', 2);
    expect([state, reason]).toEqual([
      'Failed',
      expect.stringContaining('container web, which crashes with exit code 1'),
    ]);
    const [{ diagnosis }] = (await portal.api.getRollout('crash', id))
      .workloads;
    expect(diagnosis?.pods).toMatchObject([
      { containers: [{ name: 'web', ready: false, lastExit: '1 (Error)' }] },
    ]);
    expect(diagnosis?.events.map(event => event.reason)).toContain('BackOff');
    expect(
      (await portal.api.getWorkloadLogs('crash', id, 'web')).text,
    ).toContain('fatal: no database');
    expect((await podSpansOf('crash', 2)).at(-1)).toMatchObject({
      name: 'ready',
      statusMessage: expect.stringContaining('crashes with exit code 1'),
    });
    await expectNoFailedRequest('crash', load, '1');
  },
);

it.concurrent(
  'images that run as root serve port 80 and run every form of task in a restricted namespace',
  async () => {
    // Stands in for the default image, which the node cannot reach.
    await pushProgramImage(
      'denoland/deno:alpine-2.0.6',
      join(await installProgram('deno'), 'deno'),
    );
    const image = await portal.pushImage('root', { user: '0', port: 80 });
    const form = (name: string, more: object) =>
      task(name, '', { container: undefined, ...more });
    const tasks = [
      task('container', 'id -u'),
      form('script', { deno: { code: 'console.log(6 * 7)' } }),
      form('workload', { workload: { name: 'web', args: ['once'] } }),
    ];
    const preDeploymentTasks = tasks.map(({ metadata }) => metadata.name);
    await portal.enter('root', 'dev', RESTRICTED);
    await portal.addApp('root', {
      'context.yaml': [context('root', { preDeploymentTasks }), ...tasks],
      'web.yaml': portal.webSpec('root', image, {
        ...ONE_POD,
        ports: [{ target_port: 80 }],
      }),
    });

    const { id } = await portal.succeeded('root', 'dev', 1);
    const checks = await portal.checks('root', id);
    expect(checks.map(({ name, output }) => [name, output]).sort()).toEqual([
      ['container', '65532\n'],
      ['script', '42\n'],
      ['workload', 'once root\n'],
    ]);
    await served(portal.host('root'), 'root');
  },
);
