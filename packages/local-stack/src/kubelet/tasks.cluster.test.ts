import { allEnded, isRunning } from '../__testUtils__/host';
import { shell, TestNamespace } from '../__testUtils__/TestNamespace';
import { Pod, podPath, Termination } from '../api/objects';
import { waitFor } from '../processes/waitFor';

let ns: TestNamespace;
beforeEach(async () => {
  ns = await TestNamespace.create();
});
afterEach(() => ns.remove());

function termination(pod: Pod): Termination | undefined {
  return pod.status?.containerStatuses?.[0].state?.terminated;
}

// Kubernetes turns $$$$ into $$, which the shell reads as its pid.
const IGNORES_SIGTERM = shell('trap "" TERM; sleep 300 & echo $$$$ $!; wait');

describe("a Job's pod", () => {
  it('completes its Job, and kubectl shows its log', async () => {
    await ns.createJob({
      command: ['echo'],
      args: ['hello', '$(WHO)', '$$(WHO)'],
      env: [{ name: 'WHO', value: 'you' }],
    });
    await ns.kubectl('wait', '--for=condition=Complete', 'job/task');
    expect(await ns.kubectl('logs', 'job/task')).toBe('hello you $(WHO)\n');
  });

  it('reports a failure with its exit code', async () => {
    const pod = await ns.runJob({
      ...shell('echo broken >&2; exit 7'),
      terminationMessagePolicy: 'FallbackToLogsOnError',
    });
    expect(pod.status?.phase).toBe('Failed');
    expect(termination(pod)).toMatchObject({
      exitCode: 7,
      reason: 'Error',
      message: 'broken\n',
    });
  });

  it.each([
    [
      ['no-such-program'],
      'exec: "no-such-program": executable file not found in $PATH',
    ],
    [['./migrate'], 'stat ./migrate: no such file or directory'],
    [undefined, 'no command specified'],
  ])('gives StartError for the command %j', async (command, message) => {
    const pod = await ns.runJob({ command });
    expect(termination(pod)).toMatchObject({
      exitCode: 128,
      reason: 'StartError',
      message: expect.stringContaining(message),
    });
  });

  it('does not start from an image that is missing', async () => {
    await ns.createJob({ image: 'task:missing', command: ['true'] });
    const pod = await ns.waitingPod('task', 'ImagePullBackOff');
    await expect(ns.log(pod)).rejects.toThrow(
      'is waiting to start: trying and failing to pull image',
    );
  });

  it('does not start after an init container has failed', async () => {
    const initContainers = [
      { name: 'first', image: 'task:1', command: ['true'] },
      { name: 'second', image: 'task:1', command: ['false'] },
    ];
    const { status } = await ns.runJob(
      { command: ['true'] },
      { initContainers },
    );
    expect(status).toMatchObject({
      phase: 'Failed',
      initContainerStatuses: [
        { state: { terminated: { exitCode: 0 } } },
        { state: { terminated: { exitCode: 1 } } },
      ],
      containerStatuses: [
        { state: { waiting: { reason: 'PodInitializing' } } },
      ],
    });
  });

  it('completes beside a sidecar', async () => {
    const initContainers = [
      { name: 'proxy', image: 'proxy:1', restartPolicy: 'Always' },
    ];
    expect(
      (await ns.runJob({ command: ['true'] }, { initContainers })).status
        ?.phase,
    ).toBe('Succeeded');
  });

  it('restarts in place with OnFailure, and keeps the previous log', async () => {
    await ns.createJob(
      shell(
        'if [ -e ran ]; then echo second; else echo first | tee ran; exit 1; fi',
      ),
      {
        pod: { restartPolicy: 'OnFailure' },
        job: { backoffLimit: 3 },
      },
    );
    const pod = await ns.endedPod('task');
    expect(pod.status).toMatchObject({
      phase: 'Succeeded',
      containerStatuses: [{ restartCount: 1 }],
    });
    expect([await ns.log(pod, 'previous=true'), await ns.log(pod)]).toEqual([
      'first\n',
      'second\n',
    ]);
  });

  it('serves parts of its log, and refuses what it cannot give', async () => {
    const pod = await ns.runJob(shell('echo one; echo two >&2; echo three'));
    expect(await ns.log(pod, 'tailLines=2')).toBe('two\nthree\n');
    expect(await ns.log(pod, 'tailLines=2&limitBytes=5')).toBe('two\nt');
    await expect(ns.log(pod, 'previous=true')).rejects.toThrow(
      /400.*previous terminated container/,
    );
    expect(await ns.log(pod, 'timestamps=true&tailLines=2')).toMatch(
      /^\S+\.000000004Z two\n\S+\.000000008Z three\n$/,
    );
    await expect(ns.log(pod, 'sinceSeconds=5')).rejects.toThrow(
      /400.*have no times/,
    );
  });

  it('gets SIGTERM when deleted, and its log can be followed to the end', async () => {
    await ns.createJob(
      shell('trap "echo bye; exit 0" TERM; echo $$$$; sleep 300 & wait'),
    );
    const { pod, pids } = await ns.printedPids();
    const following = await ns.api.open(
      'GET',
      `${podPath(pod)}/log?follow=true`,
    );
    await ns.api.text('DELETE', podPath(pod));
    expect((await following.toArray()).join('')).toBe(`${pids[0]}\nbye\n`);
  });

  it('is killed after the grace period, and reports that before it goes', async () => {
    await ns.createJob(IGNORES_SIGTERM, {
      pod: { terminationGracePeriodSeconds: 1 },
    });
    const { pod, pids } = await ns.printedPids();
    await ns.api.text('PATCH', podPath(pod), {
      metadata: { finalizers: ['throughline.dev/test'] },
    });
    const deletedAt = Date.now();
    await ns.api.text('DELETE', podPath(pod));

    const ended = await ns.pod(
      'task',
      ({ metadata }) => metadata.deletionGracePeriodSeconds === 0,
    );
    expect(Date.now() - deletedAt).toBeGreaterThanOrEqual(950);
    expect([ended.status?.phase, termination(ended)?.exitCode]).toEqual([
      'Failed',
      137,
    ]);
    await allEnded(pids);
    await ns.api.text('PATCH', podPath(pod), {
      metadata: { finalizers: null },
    });
  });

  it('is killed at once by a forced deletion', async () => {
    await ns.createJob(IGNORES_SIGTERM);
    const { pod, pids } = await ns.printedPids();
    expect(pids.map(isRunning)).toEqual([true, true]);
    await ns.api.text('DELETE', podPath(pod), { gracePeriodSeconds: 0 });
    await allEnded(pids);
  });

  it("is stopped by its Job's deadline", async () => {
    await ns.createJob(
      { command: ['sleep', '300'] },
      { job: { activeDeadlineSeconds: 2 } },
    );
    await ns.kubectl('wait', '--for=condition=Failed', 'job/task');
    expect(
      await waitFor(
        'the pod to go',
        async () => (await ns.pods('task')).length === 0,
      ),
    ).toBe(true);
  });

  it('is stopped by its own deadline', async () => {
    const { status } = await ns.runJob(
      { command: ['sleep', '300'] },
      { activeDeadlineSeconds: 1 },
    );
    expect(status).toMatchObject({
      phase: 'Failed',
      reason: 'DeadlineExceeded',
    });
  });

  it('has ended by the time that a foreground deletion of its Job has', async () => {
    await ns.createJob(shell('echo $$$$; exec sleep 300'));
    const { pids } = await ns.printedPids();
    await ns.kubectl(
      'delete',
      'job/task',
      '--cascade=foreground',
      '--timeout=30s',
    );
    expect(pids.map(isRunning)).toEqual([false]);
  });
});
