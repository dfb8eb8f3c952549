import { spawnSync } from 'node:child_process';
import { explainOversize } from './oversize';
import { taskEnv, warnOfAbridgedContexts } from './taskEnv';

const step: any = {
  id: 'b'.repeat(16),
  kind: 'task',
  role: 'check',
  name: 'migrate',
  phase: 'pre-tasks',
};
const rollout: any = {
  app: 'shop',
  stage: 'dev',
  release: 1,
  traceId: 'c'.repeat(32),
  target: { metadata: {} },
  root: { id: 'a'.repeat(16), children: [step] },
};
const snapshotWith = (metadata: Record<string, string>): any => ({
  definition: { context: { metadata }, workloads: [] },
  workloads: [],
});

/** As the kubelet would set them. */
function variablesFor(metadata: Record<string, string>) {
  return Object.fromEntries(
    taskEnv(rollout, snapshotWith(metadata), step).map(({ name, value }) => [
      name,
      value!.replaceAll('$$', () => '$'),
    ]),
  );
}

const entries = (count: number, value: string) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [`k${n}`, value]));

describe('metadata', () => {
  it('stays whole in the contexts up to the last byte that Linux takes', () => {
    const { KEPTN_CONTEXT } = variablesFor({ note: '' });
    const room = 128 * 1024 - `KEPTN_CONTEXT=${KEPTN_CONTEXT}\0`.length;
    const [fitting, tooLong] = [room, room + 1].map(length => ({
      note: '$'.repeat(length),
    }));
    const warnings = (metadata: Record<string, string>) =>
      warnOfAbridgedContexts(rollout, snapshotWith(metadata), [step]);

    const env = variablesFor(fitting);
    expect(JSON.parse(env.THROUGHLINE_CONTEXT).metadata).toEqual(fitting);
    expect(spawnSync('/bin/sh', ['-c', ':'], { env }).status).toBe(0);
    expect(warnings(fitting)).toEqual([]);
    expect(variablesFor(tooLong).THROUGHLINE_METADATA_COUNT).toBe('1');
    expect(warnings(tooLong)).toHaveLength(1);
  });

  it.each([
    ['plain text', 128, 'x'],
    ['three bytes a character', 64, '語'],
    ['the longest escapes', 320, '\u0001'],
    ['quotes', 64, '"'],
    ['dollars', 320, '$'],
  ])('of %s reaches a process whole', (_name, count, character) => {
    const metadata = {
      ...entries(count, character.repeat(1024)),
      team: 'payments',
    };
    const env = variablesFor(metadata);
    expect(spawnSync('/bin/sh', ['-c', ':'], { env }).status).toBe(0);

    const received = JSON.parse(env.THROUGHLINE_CONTEXT).metadata;
    expect(received.team).toBe('payments');
    for (let n = 0; n < Number(env.THROUGHLINE_METADATA_COUNT); n++)
      received[env[`THROUGHLINE_METADATA_KEY_${n}`]] =
        env[`THROUGHLINE_METADATA_VALUE_${n}`];
    expect(received).toEqual(metadata);
  });
});

describe("a task's own text", () => {
  const long = '語'.repeat(44_000);
  it.each([
    [{ container: { env: [{ name: 'SQL', value: long }] } }, 'variable SQL'],
    [{ container: { args: ['-c', long] } }, 'arguments takes 129 KiB'],
    [{ script: { parameters: entries(128, 'x'.repeat(1024)) } }, 'DATA'],
    [{ script: { arguments: long } }, 'CMD_ARGS'],
  ])('is named if it is too long to start with (%#)', (task, cause) => {
    expect(explainOversize({ container: {}, ...task } as any)).toContain(cause);
  });

  it('is measured as the process gets it', () => {
    const container = { args: ['$$'.repeat(100_000)] };
    expect(explainOversize({ container } as any)).toBeUndefined();
  });
});
