import { describeFollow, problemsOf } from './describeImages';

const digest = `sha256:${'ab'.repeat(32)}`;

it.each([
  [undefined, 'the latest is sha256:abababababab'],
  [`${digest} was rejected`, 'sha256:abababababab was rejected'],
])("shortens a followed tag's digest", (reason, said) => {
  expect(
    describeFollow({
      kind: 'image',
      name: 'web',
      address: 'r.io/web',
      rule: 'tag stable',
      latest: digest,
      reason,
    }),
  ).toBe(`web follows r.io/web (tag stable): ${said}`);
});

it('gives a problem that several follows share once', () => {
  const follows = ['Refused.', 'Refused.', 'Down.'].map((message, index) => ({
    kind: 'image' as const,
    name: `w${index}`,
    address: 'r.io/web',
    rule: 'tag stable',
    problem: { severity: 'error' as const, message, fix: 'Ask.' },
  }));
  expect(problemsOf(follows).map(({ message }) => message)).toEqual([
    'Refused.',
    'Down.',
  ]);
});
