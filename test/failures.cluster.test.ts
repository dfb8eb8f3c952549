import { waitFor } from '@throughline/local-stack';
import { kubectlIn } from './harness/cluster';
import { context, spec, task } from './harness/documents';
import { TestPortal } from './harness/portal';

const portal = new TestPortal();
beforeAll(() => portal.start(), 200_000);
afterAll(() => portal.stop());

const dev = (app: string) => kubectlIn(portal.namespace(app, 'dev'));

describe('a workload that does not come up', () => {
  it.concurrent(
    "fails with one replica too, and keeps the pods' statuses, the events and the crashed container's last lines",
    async () => {
      const lone = { replicas: { minimum: 1, maximum: 1, singleton: false } };
      await portal.addApp('lone', {
        'context.yaml': context('lone'),
        'api.yaml': spec('1', lone),
      });
      await portal.rollout('lone', 'dev', 1);
      await portal.api.createRelease('lone', {
        images: { api: 'registry.example.com/app:crashloop' },
      });
      const { id, state } = await portal.rollout('lone', 'dev', 2);
      await waitFor("the crashed container's live log", async () =>
        /previous\] fatal: \S+crashloop crashed on start/.test(
          (await portal.cli('logs', 'lone', 'dev', 'api')).stdout,
        ),
      );
      const { containers, cursor } = await waitFor(
        'a run that has ended',
        async () => {
          const logs = await portal.api.getPodLogs('lone', 'dev');
          return logs.containers.some(({ lines }) => lines.length > 0) && logs;
        },
      );
      const read = containers.flatMap(({ lines }) => lines);
      const next = await portal.api.getPodLogs('lone', 'dev', { cursor });
      expect(next.containers.flatMap(({ lines }) => lines)).not.toContainEqual(
        read.at(-1),
      );
      expect(
        (await portal.cli('logs', 'lone', 'dev', 'nope')).stderr,
      ).toContain('lone has no workload "nope" in dev. Use one of api.');
      expect(
        (await portal.cli('diff', 'lone', 'dev', '--to', '1')).stdout,
      ).toMatch(
        /from release 2 to release 1[^]*image api: \S+:crashloop -> \S+:1/,
      );
      await dev('lone').run('delete', 'deployment', 'api');

      expect(state).toBe('Failed');
      const [{ diagnosis }] = (await portal.api.getRollout('lone', id))
        .workloads;
      expect(diagnosis?.pods).toMatchObject([
        { containers: [{ name: 'api', ready: false, lastExit: '1 (Error)' }] },
      ]);
      expect(diagnosis?.pods[0].containers[0].restarts).toBeGreaterThanOrEqual(
        3,
      );
      expect(diagnosis?.events.map(({ reason }) => reason)).toContain(
        'BackOff',
      );
      expect(
        (await portal.api.getWorkloadLogs('lone', id, 'api')).text,
      ).toMatch(/^fatal: registry.example.com\/app:crashloop crashed on start/);
    },
  );

  it.concurrent.each([
    [
      'crowded',
      { node_selector: { disk: 'none' } },
      /cannot be scheduled: .*didn't match/,
    ],
    [
      'overdrawn',
      { resources: { requests: { memory: '2Gi' }, limits: { memory: '2Gi' } } },
      /exceeded quota: small/,
    ],
  ])(
    'names what the scheduler or a quota said of %s',
    async (app, more, cause) => {
      await dev(app).run('create', 'namespace', portal.namespace(app, 'dev'));
      await dev(app).run(
        'create',
        'quota',
        'small',
        '--hard=requests.memory=1Gi',
      );
      await portal.addApp(app, {
        'context.yaml': context(app),
        'api.yaml': spec('1', { ...more, progress_deadline_seconds: 6 }),
      });
      const { id, state, reason } = await portal.rollout(app, 'dev', 1);
      expect([state, reason]).toEqual(['Failed', expect.stringMatching(cause)]);
      const [{ diagnosis }] = (await portal.api.getRollout(app, id)).workloads;
      expect(diagnosis?.events.map(event => event.reason)).toContain(
        app === 'crowded' ? 'FailedScheduling' : 'FailedCreate',
      );
    },
  );

  it.concurrent(
    'fails when its new pods crash, though the old ones are healthy, and goes no further',
    async () => {
      await portal.addApp('crashing', {
        'context.yaml': context('crashing', { pipeline: 'default' }),
        'api.yaml': spec(),
      });
      await portal.rollout('crashing', 'hardening', 1);

      const { code, stderr } = await portal.cli(
        'release',
        'crashing',
        '--image',
        'api=registry.example.com/app:2-crashloop',
        '--wait',
        'hardening',
      );
      expect(code).toBe(1);
      expect(stderr).toMatch(
        /Release 2 will not reach hardening.*Workload api failed.*crashes with exit code \d+/,
      );
      const { stages } = await portal.api.getStatus('crashing');
      expect(
        stages.map(stage => [
          stage.rollout?.release,
          stage.lastSucceeded?.release,
        ]),
      ).toEqual([
        [2, 1],
        [1, 1],
        [undefined, undefined],
      ]);
      expect(
        (await dev('crashing').get('deployment', 'api')).status
          .availableReplicas,
      ).toBe(2);
    },
  );

  it.concurrent(
    'says why it waits when it is not ready, and fails at its deadline',
    async () => {
      const cause = /has not passed its readiness probe/;
      await portal.addApp('unready', {
        'context.yaml': context('unready'),
        'api.yaml': spec('unready', { progress_deadline_seconds: 8 }),
      });
      const waiting = await portal.rollout('unready', 'dev', 1, ({ reason }) =>
        cause.test(reason),
      );
      expect(waiting.state).toBe('Running');
      const { state, reason } = await portal.rollout('unready', 'dev', 1);
      expect(state).toBe('Failed');
      expect(reason).toMatch(/no progress within 8 s/);
      expect(reason).toMatch(cause);
      // Only the events tell that.
      expect(reason).toMatch(/Readiness probe failed/);
    },
  );

  it.concurrent('fails at once if the registry lacks its image', async () => {
    await portal.addApp('absent', {
      'context.yaml': context('absent'),
      'api.yaml': spec('missing'),
    });
    expect((await portal.rollout('absent', 'dev', 1)).reason).toMatch(
      /failed: pod \S+ cannot pull image \S+app:missing: the registry does not have it/,
    );
  });

  it.concurrent(
    'gets a deadline of its own when it is tried again',
    async () => {
      await dev('retried').run(
        'create',
        'namespace',
        portal.namespace('retried', 'dev'),
      );
      await dev('retried').run('create', 'quota', 'none', '--hard=pods=0');
      await portal.addApp('retried', {
        'context.yaml': context('retried'),
        'api.yaml': spec('1', { progress_deadline_seconds: 6 }),
      });
      const failed = await portal.rollout('retried', 'dev', 1);
      await waitFor(
        'the failure to be in the past',
        () => Date.now() > Date.parse(failed.finishedAt!) + 2000,
      );

      await portal.api.requestPromotion('retried', 'dev');
      const again = await portal.rollout('retried', 'dev', 1);
      expect(again.id).not.toBe(failed.id);
      expect(
        Date.parse(again.finishedAt!) - Date.parse(again.createdAt),
      ).toBeGreaterThanOrEqual(6000);
    },
  );

  it.concurrent(
    'is superseded by a newer release, and does not inherit its success',
    async () => {
      await portal.addApp('overtaken', {
        'context.yaml': context('overtaken', { pipeline: 'default' }),
        'api.yaml': spec('unready'),
      });
      await portal.rollout('overtaken', 'dev', 1, ({ reason }) =>
        reason.includes('readiness'),
      );
      await portal.api.createRelease('overtaken', {
        images: { api: 'registry.example.com/app:2' },
      });

      expect((await portal.rollout('overtaken', 'hardening', 2)).state).toBe(
        'Succeeded',
      );
      const first = await portal.rollout('overtaken', 'dev', 1);
      expect(first).toMatchObject({
        state: 'Superseded',
        reason: 'Superseded by release 2',
      });
      const [{ spans }] = (await portal.api.getTrace('overtaken', first.id))
        .rollouts;
      expect(
        // Its pods had been scheduled and started.
        spans.filter(
          span =>
            !span.endTime ||
            (span.status === 'ok' && !span.attributes['k8s.pod.name']),
        ),
      ).toEqual([]);
      await expect(
        portal.api.requestPromotion('overtaken', 'hardening', { release: 1 }),
      ).rejects.toMatchObject({ statusCode: 409 });
    },
  );

  it.concurrent('fails when its Deployment is deleted under it', async () => {
    await portal.addApp('pulled', {
      'context.yaml': context('pulled'),
      'api.yaml': spec('unready'),
    });
    await portal.rollout('pulled', 'dev', 1, ({ reason }) =>
      reason.includes('readiness'),
    );
    await dev('pulled').run('delete', 'deployment', 'api');
    expect((await portal.rollout('pulled', 'dev', 1)).reason).toContain(
      'something else deleted Deployment api',
    );
    await waitFor(
      'its pods to go',
      async () => (await dev('pulled').list('deployments,pods')).length === 0,
    );
  });
});

describe('admission', () => {
  const memory = (limit: string) => ({
    resources: { requests: { memory: '64Mi' }, limits: { memory: limit } },
  });
  const limitMemory = async (app: string) =>
    (await portal.enter(app, 'dev')).apply({
      apiVersion: 'v1',
      kind: 'LimitRange',
      metadata: { name: 'small' },
      spec: { limits: [{ type: 'Container', max: { memory: '1Gi' } }] },
    });

  it.concurrent(
    'takes workloads and every form of task in a restricted namespace',
    async () => {
      const kubectl = await portal.enter('strict', 'dev', {
        labels: { 'pod-security.kubernetes.io/enforce': 'restricted' },
      });
      const form = (name: string, more: object) =>
        task(name, '', { container: undefined, ...more });
      const tasks = [
        task('image', 'test -w "$HOME"'),
        form('script', { python: { code: 'print(1)' } }),
        form('own', { workload: { name: 'api', command: ['true'] } }),
        {
          apiVersion: 'lifecycle.keptn.sh/v1',
          kind: 'KeptnTaskDefinition',
          metadata: { name: 'keptns' },
          spec: { deno: { inline: { code: 'console.log(1)' } }, retries: 0 },
        },
      ];
      const preDeploymentTasks = tasks.map(({ metadata }) => metadata.name);
      await portal.addApp('strict', {
        'context.yaml': [context('strict', { preDeploymentTasks }), ...tasks],
        'api.yaml': spec(),
      });

      expect(await portal.rollout('strict', 'dev', 1)).toMatchObject({
        state: 'Succeeded',
      });
      expect(await kubectl.list('jobs')).toHaveLength(4);
      const diff = await portal.cli('diff', 'strict', 'dev', '--to', '1');
      expect(diff).toMatchObject({ code: 0 });
      expect(diff.stdout).not.toMatch(/securityContext|could not be read/);
    },
  );

  it.concurrent(
    'fails a first rollout at once by refusing its pods, and does not fail the fix',
    async () => {
      await limitMemory('bulky');
      const files = (limit: string) => ({
        'context.yaml': context('bulky'),
        'api.yaml': spec('1', memory(limit)),
      });
      await portal.addApp('bulky', files('2Gi'));
      expect((await portal.rollout('bulky', 'dev', 1)).reason).toMatch(
        /failed: its pods are refused: maximum memory usage per Container is 1Gi/,
      );
      portal.write('bulky', files('1Gi'));
      expect((await portal.rollout('bulky', 'dev', 2)).state).toBe('Succeeded');
    },
  );

  it.concurrent('is asked before a migration runs', async () => {
    const kubectl = await portal.enter('policed', 'dev');
    const name = portal.namespace('policed', 'dev');
    const policy = (kind: string, itsSpec: object) =>
      kubectl.apply({
        apiVersion: 'admissionregistration.k8s.io/v1',
        kind,
        metadata: { name },
        spec: itsSpec,
      });
    await policy('ValidatingAdmissionPolicy', {
      matchConstraints: {
        namespaceSelector: {
          matchLabels: { 'kubernetes.io/metadata.name': name },
        },
        resourceRules: [
          {
            apiGroups: [''],
            apiVersions: ['v1'],
            operations: ['CREATE'],
            resources: ['pods'],
          },
        ],
      },
      validations: [
        {
          expression: "object.spec.containers.all(c, !c.image.endsWith(':rc'))",
          message: 'no release candidates',
        },
      ],
    });
    await policy('ValidatingAdmissionPolicyBinding', {
      policyName: name,
      validationActions: ['Deny'],
    });
    await waitFor('the policy to hold', () =>
      kubectl.run('run', 'a', '--image=a:rc', '--dry-run=server').then(
        () => false,
        error => error.message.includes('no release candidates'),
      ),
    );
    await portal.addApp('policed', {
      'context.yaml': [
        context('policed', { preDeploymentTasks: ['migrate'] }),
        task('migrate', 'true'),
      ],
      'api.yaml': spec('rc'),
    });

    expect((await portal.rollout('policed', 'dev', 1)).reason).toMatch(
      /^Nothing was deployed.* workload api would be refused: .*no release candidates/,
    );
    expect(await kubectl.list('jobs,deployments,services')).toEqual([]);
  });

  it.concurrent(
    'fails a task at once by refusing its pod, with no second attempt and no Job left to start later',
    async () => {
      await limitMemory('greedy');
      const container = { image: 'a:1', command: ['true'], ...memory('2Gi') };
      await portal.addApp('greedy', {
        'context.yaml': [
          context('greedy', { preDeploymentTasks: ['migrate'] }),
          task('migrate', '', { container, retries: 3 }),
        ],
        'api.yaml': spec(),
      });
      expect((await portal.rollout('greedy', 'dev', 1)).reason).toMatch(
        /^Pre-task migrate failed: its pod was refused: maximum memory usage/,
      );
      await waitFor(
        'its Job to go',
        async () => (await dev('greedy').list('jobs')).length === 0,
      );
    },
  );
});
