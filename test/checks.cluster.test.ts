import { waitFor } from '@throughline/local-stack';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { kubectlIn } from './harness/cluster';
import { context, holdUntil, spec, task } from './harness/documents';
import { TestPortal } from './harness/portal';

const portal = new TestPortal({
  components: ['service-accounts'],
  config: self => ({
    throughline: {
      sharedChecks: [
        task('audit', 'echo shared', { serviceAccount: 'default' }),
      ],
      tasks: { allowedServiceAccounts: ['{{ app }}-checks'] },
      pipelines: {
        accounts: {
          stages: [
            self.stage('dev', {
              platform: { serviceAccounts: { perWorkload: true } },
            }),
          ],
        },
      },
    },
  }),
});
const scripts = createServer((request, response) =>
  response.end(
    request.url!.endsWith('.py')
      ? 'print("fetched")'
      : 'console.log("fetched")',
  ),
);
beforeAll(async () => {
  await new Promise<void>(resolve => scripts.listen(0, '127.0.0.1', resolve));
  await portal.start();
}, 200_000);
afterAll(async () => {
  scripts.close();
  await portal.stop();
});

const file = (name: string) => join(portal.dir, name);
const dev = (app: string) => kubectlIn(portal.namespace(app, 'dev'));
const taskOf = (name: string, body: object) => ({
  ...task(name, ''),
  spec: body,
});

/** The first rollout of an app whose pre-tasks are these, and its checks by name. */
async function run(
  app: string,
  tasks: any[],
  more: object = {},
  workload: object = {},
) {
  const preDeploymentTasks = tasks.map(({ metadata }) => metadata.name);
  await portal.addApp(app, {
    'context.yaml': [context(app, { preDeploymentTasks, ...more }), ...tasks],
    'api.yaml': spec('1', workload),
  });
  const rollout = await portal.nth(app, 'dev', 1);
  return {
    rollout,
    checks: Object.fromEntries(
      (await portal.checks(app, rollout.id)).map(check => [check.name, check]),
    ),
  };
}

describe('the forms of a task', () => {
  it.concurrent(
    "run Keptn's Deno and Python tasks unchanged, from each source",
    async () => {
      const kubectl = await portal.enter('scripts', 'dev');
      await kubectl.run(
        'create',
        'secret',
        'generic',
        'hook',
        '--from-literal=SECURE_DATA=s3cret',
      );
      await kubectl.run(
        'create',
        'configmap',
        'stored',
        '--from-literal=code=print("stored")',
      );
      const url = `http://127.0.0.1:${(scripts.address() as any).port}`;
      const keptn = (name: string, body: object) => ({
        apiVersion: 'lifecycle.keptn.sh/v1',
        kind: 'KeptnTaskDefinition',
        metadata: { name },
        spec: { retries: 0, ...body },
      });
      const deno = `const { appName, taskType, objectType } = JSON.parse(Deno.env.get("KEPTN_CONTEXT")!);
      console.log(appName, taskType, objectType, Deno.env.get("DATA"), Deno.env.get("SECURE_DATA"), "$(HOME) $$");`;

      const { checks } = await run('scripts', [
        keptn('deno', {
          deno: {
            inline: { code: deno },
            parameters: { map: { a: '1', b: '2' } },
            secureParameters: { secret: 'hook' },
          },
        }),
        keptn('child', {
          deno: {
            functionRef: { name: 'deno' },
            parameters: { map: { b: '$(DATA)' } },
          },
        }),
        keptn('python', {
          python: {
            inline: { code: 'import sys\nprint(sys.argv[1:])' },
            cmdParameters: '-i *',
          },
        }),
        keptn('stored', { python: { configMapRef: { name: 'stored' } } }),
        keptn('deno-url', { deno: { httpRef: { url: `${url}/a.ts` } } }),
        taskOf('python-url', { python: { url: `${url}/a.py` } }),
        taskOf('raises', {
          python: { code: 'raise SystemExit(4)' },
          blocking: false,
        }),
      ]);

      expect(checks.deno.output).toBe(
        'scripts pre App {"a":"1","b":"2"} s3cret $(HOME) $$\n',
      );
      expect(checks.child.output).toContain('{"a":"1","b":"$(DATA)"}');
      expect(checks.python.output).toBe("['-i', '*']\n");
      expect(checks.stored.output).toBe('stored\n');
      expect(checks['deno-url'].output).toMatch(/fetched\n$/);
      expect(checks['python-url'].output).toBe('fetched\n');
      expect(checks.raises.reason).toContain('exited with code 4');
    },
  );

  it.concurrent(
    "run a workload's released image with its environment and account, before its first deploy",
    async () => {
      const { checks } = await run(
        'migrated',
        [
          taskOf('migrate', {
            workload: {
              name: 'api',
              command: ['sh', '-c', 'echo $DATABASE $MODE'],
              env: [{ name: 'MODE', value: 'up' }],
            },
          }),
        ],
        { pipeline: 'accounts' },
        { env: { DATABASE: 'orders', MODE: 'serve' } },
      );
      expect(checks.migrate.output).toBe('orders up\n');
      const [job] = await dev('migrated').list('jobs');
      const { template } = job.spec;
      expect(template.spec).toMatchObject({
        serviceAccountName: 'api',
        containers: [{ image: 'registry.example.com/app:1' }],
      });
      expect(template.spec.containers[0]).not.toHaveProperty('readinessProbe');
      const { selector } = (await dev('migrated').get('service/api')).spec;
      expect(template.metadata.labels).not.toMatchObject(selector);
    },
  );

  it.concurrent(
    "run the operator's shared definition, and only accounts that the operator allows",
    async () => {
      await (
        await portal.enter('sharing', 'dev')
      ).run('create', 'serviceaccount', 'sharing-checks');
      const { checks } = await run(
        'sharing',
        [
          task('own', 'true', {
            serviceAccount: 'sharing-checks',
            keepFor: '7m',
          }),
        ],
        {
          postDeploymentTasks: ['audit'],
        },
      );
      expect(checks.audit.output).toBe('shared\n');
      const job = await waitFor(
        'the Job to be given its time to live',
        async () =>
          (await dev('sharing').list('jobs')).find(
            ({ spec: { ttlSecondsAfterFinished } }) =>
              ttlSecondsAfterFinished === 420,
          ),
      );
      expect(job.spec.template.spec).toMatchObject({
        serviceAccountName: 'sharing-checks',
        automountServiceAccountToken: true,
      });

      await portal.addApp('greedy', {
        'context.yaml': [
          context('greedy', { preDeploymentTasks: ['own'] }),
          task('own', 'true', { serviceAccount: 'sharing-checks' }),
        ],
        'api.yaml': spec(),
      });
      await expect(
        portal.api.createRelease('greedy', {}),
      ).rejects.toMatchObject({
        cause: {
          message: expect.stringContaining(
            'may not run as service account sharing-checks',
          ),
        },
      });
    },
  );
});

describe('the checks of a phase', () => {
  it.concurrent(
    'run in the order of their needs, past one that is for another stage or only warns',
    async () => {
      const note = (name: string, more: object = {}, after = '') =>
        task(name, `echo ${name} >> ${file('order')}; ${after}`, more);
      const { rollout, checks } = await run(
        'ordered',
        [
          note('last', { needs: ['prod-only'] }),
          note('prod-only', { needs: ['warns'], stages: ['prod'] }),
          note('warns', { needs: ['first'], blocking: false }, 'exit 1'),
          note('first'),
        ],
        { pipeline: 'default' },
      );
      expect(readFileSync(file('order'), 'utf8')).toMatch(
        /^first\nwarns\nlast\n/,
      );
      expect(checks['prod-only']).toMatchObject({
        state: 'Skipped',
        reason: 'not run: it is only for prod',
      });
      expect(rollout).toMatchObject({
        state: 'Succeeded',
        warnings: ['Pre-task warns failed: exited with code 1; see its output'],
      });
    },
  );
});

describe('abort and retry', () => {
  it.concurrent(
    'stop a running task, deploy nothing, and start again on request',
    async () => {
      await portal.addApp('stopped', {
        'context.yaml': [
          context('stopped', { preDeploymentTasks: ['hold'] }),
          task('hold', holdUntil(file('go'))),
        ],
        'api.yaml': spec(),
      });
      await waitFor('the task to run', () => existsSync(file('go.runs')));
      const running = await portal.api.retry('stopped', 'dev');
      expect(running.created).toBe(false);
      await expect(
        portal.api.abort('stopped', 'dev', { rollout: 'another' }),
      ).rejects.toMatchObject({ statusCode: 409 });

      expect(
        await portal.cli('abort', 'stopped', 'dev', '--reason', 'wrong day'),
      ).toMatchObject({ code: 0 });
      expect(await portal.nth('stopped', 'dev', 1)).toMatchObject({
        state: 'Aborted',
        reason: expect.stringMatching(/^Aborted by .+: wrong day$/),
      });
      await waitFor(
        'the Job to be gone',
        async () =>
          (await dev('stopped').list('jobs,pods,deployments')).length === 0,
      );

      writeFileSync(file('go'), '');
      const { rollout } = await portal.api.retry('stopped', 'dev');
      expect(rollout.traceId).not.toBe(running.rollout.traceId);
      expect(await portal.nth('stopped', 'dev', 2)).toMatchObject({
        state: 'Succeeded',
        release: 1,
      });
      await expect(portal.api.retry('stopped', 'dev')).rejects.toMatchObject({
        statusCode: 409,
      });
      await expect(portal.api.abort('stopped', 'dev')).rejects.toMatchObject({
        statusCode: 409,
      });
    },
  );
});
