import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  closeSync,
  mkdtempSync,
  openSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { parseAllDocuments } from 'yaml';
import {
  aRollout,
  backendUrl,
  cli,
  replies,
  requests,
  traits,
} from './__testUtils__/scriptedBackend';
import { messageLines } from './Screen';

const FORGED = 'x\nprod  9  Succeeded\r\u001b[2K\u009b1A\u2028\u202e';
const TIME = '2026-01-01T00:00:00.000Z';

/** Replies in which all that a user or a cluster can word is `said`. */
function answerWith(said: string) {
  const verdict = { by: said, time: TIME, reason: said };
  const rollout = aRollout({
    reason: said,
    createdAt: TIME,
    warnings: [said],
    workloads: [{ name: 'api', version: said }],
    promotedBy: said,
    decision: { kind: 'bypass', reason: said, approvals: [verdict] },
  });
  const waiting = [
    {
      release: 5,
      requestedBy: said,
      reason: said,
      waitingFor: [{ message: said }],
      approvals: [verdict],
    },
  ];
  const next = { release: 6, reason: said };
  const span = {
    spanId: 's',
    parentSpanId: null,
    name: said,
    statusMessage: said,
    links: [],
    attributes: {},
  };
  const change = { name: said, from: said, to: said };
  const problem = { severity: 'error', file: said, message: said, fix: said };
  const release = {
    id: 4,
    version: said,
    rejected: verdict,
    workloads: rollout.workloads,
  };
  Object.assign(replies, {
    'GET /apps/shop': [
      {
        app: 'shop',
        release,
        source: { problems: [problem] },
        decommissioning: [{ stage: 'old', reason: said }],
        stages: [
          {
            name: 'prod',
            traits: traits(),
            rollout,
            next,
            waiting,
            pause: { by: said, reason: said, since: '2027' },
          },
          {
            name: 'dev',
            traits: traits(),
            rollout,
            next,
            lastEvent: { kind: 'repaired', time: '2027', message: said },
          },
        ],
      },
    ],
    'GET /apps/shop/rollouts?limit=20': [{ items: [rollout] }],
    'GET /apps/shop/rollouts/r2': [
      {
        rollout,
        deliveries: [
          { id: 'd', title: said, name: said, reason: said, url: said },
        ],
      },
    ],
    'GET /apps/shop/rollouts/r2/trace': [
      { rollouts: [{ ...rollout, spans: [span] }] },
    ],
    'GET /apps/shop/diff': [
      {
        to: 4,
        images: [change],
        artifacts: [],
        metadata: [change],
        documents: [{ kind: 'Task', name: said, change: 'added', patch: '+a' }],
      },
    ],
    'POST /apps/shop/releases': [{ release, warnings: [problem] }],
    'POST /apps/shop/stages/prod/retry': [{ rollout }],
  });
}

describe('text from users and clusters', () => {
  it.each([
    'status shop',
    'status shop --json',
    'history shop',
    'trace shop prod',
    'diff shop',
    'release shop',
    'retry shop prod --wait',
  ])('adds no line and no control character to "%s"', async command => {
    const linesWith = async (said: string) => {
      answerWith(said);
      const { code, out, err } = await cli(...command.split(' '));
      expect([code, out + err]).toEqual([
        0,
        expect.stringContaining(said.includes('prod') ? 'prod' : said),
      ]);
      return `${out}\n${err}`.split('\n');
    };
    const forged = await linesWith(FORGED);
    expect(forged).toHaveLength((await linesWith('plain')).length);
    expect(forged.join('')).not.toMatch(/[\p{Cc}\u2028\u202e]/u);
  });

  it('comes whole out of --json and render', async () => {
    answerWith(FORGED);
    const status = JSON.parse((await cli('status', 'shop', '--json')).out);
    expect(status.stages[0].rollout.reason).toBe(FORGED);

    const dir = mkdtempSync(join(tmpdir(), 'screen-test-'));
    const env = { A: FORGED, B: 'left \u202e right', C: 'a\n\tb  c\n' };
    writeFileSync(
      join(dir, 'api.yaml'),
      JSON.stringify({ version: 3, image: 'api:1', env }).replace(
        /[\u0080-\uffff]/g,
        one => `\\u${one.charCodeAt(0).toString(16).padStart(4, '0')}`,
      ),
    );
    const { out, err } = await cli('render', dir, '--app', 'shop');
    rmSync(dir, { recursive: true });
    expect(err).toBe('');
    const { spec } = parseAllDocuments(out)
      .map(one => one.toJS())
      .find(({ kind }) => kind === 'Deployment');
    expect(spec.template.spec.containers[0].env).toEqual(
      expect.arrayContaining(
        Object.entries(env).map(([name, value]) => ({ name, value })),
      ),
    );
  });

  it("stays off the margin in an error's message", () => {
    expect(messageLines('It was rejected: x\nPromoted release 9')).toEqual([
      'It was rejected: x',
      '  Promoted release 9',
    ]);
  });
});

describe('output that cannot be written', () => {
  function redeploy(stdout: 'pipe' | number) {
    const rollout = aRollout();
    const stages = ['dev', 'prod'].map(name => ({
      name,
      traits: traits(),
      rollout,
    }));
    replies['GET /apps/shop'] = [{ stages }];
    replies['GET /apps/shop/rollouts/r2'] = [{ rollout }];
    for (const { name } of stages)
      replies[`POST /apps/shop/stages/${name}/redeployments`] = [{ rollout }];
    return spawn(
      process.execPath,
      [join(__dirname, '../bin/throughline'), 'redeploy', 'shop'],
      {
        env: { ...process.env, THROUGHLINE_URL: backendUrl() },
        stdio: ['ignore', stdout, 'pipe'],
      },
    );
  }
  const redeployed = () =>
    requests.filter(({ route }) => route.startsWith('POST')).length;

  it('is dropped quietly when the reader has left, and the command does all its work', async () => {
    const child = redeploy('pipe');
    child.stdout!.destroy();
    const [err, [code]] = await Promise.all([
      text(child.stderr!),
      once(child, 'exit'),
    ]);
    expect(err).toBe(
      'shop dev: Succeeded. Ready.\nshop prod: Succeeded. Ready.\n',
    );
    expect([code, redeployed()]).toEqual([0, 2]);
  }, 60_000);

  it('gives exit code 1 if the file refuses it, after all the work', async () => {
    const readOnly = openSync(__filename, 'r');
    const child = redeploy(readOnly);
    closeSync(readOnly);
    const [err, [code]] = await Promise.all([
      text(child.stderr!),
      once(child, 'exit'),
    ]);
    expect(err).toContain('The output could not be written: EBADF');
    expect([code, redeployed()]).toEqual([1, 2]);
  }, 60_000);
});
