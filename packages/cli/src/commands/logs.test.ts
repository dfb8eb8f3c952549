import { cli, replies } from '../__testUtils__/scriptedBackend';

const ROUTE = 'GET /apps/shop/stages/prod/logs';
const log = (pod: string, lines: Record<number, string>, more = {}) => ({
  workload: 'api',
  pod,
  container: 'api',
  run: 0,
  state: 'Running',
  lines: Object.entries(lines).map(([second, text]) => ({
    time: `2026-01-01T00:00:0${second}.000Z`,
    text,
  })),
  ...more,
});

it('follows all pods in the order of time, through an outage, and says each state once', async () => {
  const crashed = { previous: true, state: 'Exited with 1 (Error)' };
  replies[ROUTE] = [
    {
      containers: [
        log('a', { 1: 'one', 3: 'three' }),
        log('b', { 2: 'two' }, crashed),
      ],
      cursor: 'c1',
    },
  ];
  replies[`${ROUTE}?cursor=c1`] = [
    503,
    {
      containers: [log('a', { 4: '\u001b[2Jfour' }), log('b', {}, crashed)],
      cursor: 'c2',
    },
  ];
  replies[`${ROUTE}?cursor=c2`] = [
    { containers: [log('a', {})], cursor: 'c2' },
  ];
  const { code, out, err } = await cli(
    'logs',
    'shop',
    'prod',
    '--follow',
    '--timeout',
    '2.4s',
  );
  expect([code, out.split('\n')]).toEqual([
    0,
    [
      '[a/api] one',
      '[b/api previous] two',
      '[a/api] three',
      '[a/api] \\u001b[2Jfour',
    ],
  ]);
  expect(err.match(/Exited with 1/g)).toHaveLength(1);
});

it('prints what it could read, and exits with 1 if a log could not be', async () => {
  replies[ROUTE] = [
    {
      containers: [log('a', { 1: 'one' }), log('b', {}, { error: 'No node.' })],
      cursor: 'c1',
    },
  ];
  expect(await cli('logs', 'shop', 'prod')).toMatchObject({
    code: 1,
    out: '[a/api] one',
    err: expect.stringContaining('[b/api] No node.'),
  });
});
