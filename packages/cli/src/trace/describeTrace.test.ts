import { describeTrace } from './describeTrace';

it('says once where a pod stuck, and keeps the message of its task', () => {
  const span = (
    name: string,
    parent: string | null,
    kind: string,
    statusMessage: string,
    more: object = {},
  ) => ({
    spanId: name,
    parentSpanId: parent,
    name,
    startTime: '2027-01-01T00:00:00Z',
    endTime: '2027-01-01T00:00:01Z',
    statusMessage,
    attributes: {
      'throughline.span.kind': kind,
      'throughline.state': 'Failed',
      ...more,
    },
    links: [],
  });
  const spans = [
    span('api', null, 'workload', 'smoke failed', {
      'throughline.workload.pods': 12,
    }),
    span('pod a', 'api', 'pod', 'no image', { 'k8s.node.name': 'n1' }),
    span('pull', 'pod a', 'pod-pull', 'no image', {
      'throughline.uncut_seconds': 7.5,
    }),
    span('smoke', 'api', 'task', 'it timed out'),
    span('pod b', 'smoke', 'pod', 'evicted'),
    span('run', 'pod b', 'pod-run', 'exit 137'),
  ];
  const lines = describeTrace({ spans } as any, { rollouts: [] });
  expect(
    lines.slice(1).map(line => line.replace(/\b +Failed +1.00 s +/, ': ')),
  ).toEqual([
    '  api: 1 of 12 pods shown',
    '    pod a: on n1',
    '      pull: no image; began earlier, and took 7.50 s',
    '    smoke: it timed out',
    '      pod b: evicted',
    '        run: exit 137',
  ]);
});
