import { policyOf } from '../../config/policySettings';
import { assess } from './assess';

const HOUR = 3_600_000;
const passed = (stage: string, ...stays: object[]) => ({
  stage,
  pass: { stage },
  stays,
});
const absent = (stage: string) => ({ stage, stays: [] });
function standing({ afterMode = 'all', policy = {}, owners, ...facts }: any) {
  const { stopped, waits } = assess({
    stage: {
      name: 'prod',
      pipeline: 'main',
      afterMode,
      owners,
      policy: policyOf(policy),
    },
    release: 7,
    owner: 'group:default/payments',
    upstream: [],
    marks: [],
    removals: [],
    askers: [],
    now: 10 * HOUR,
    ...facts,
  });
  return (
    stopped ??
    waits.map(({ kind, until }) => (until ? `${kind} ${until / HOUR}` : kind))
  );
}

describe('the stages before', () => {
  const soak = { soak: 2 * HOUR };
  const fresh = passed('eu', { since: 9 * HOUR });
  const fresher = passed('us', { since: 9.5 * HOUR });
  const cutShort = passed('ap', { since: HOUR, until: 2 * HOUR });

  it.each([
    [
      'must all be passed',
      { upstream: [passed('eu'), absent('us')] },
      ['upstream'],
    ],
    [
      'or one, with "any"',
      { afterMode: 'any', upstream: [passed('eu'), absent('us')] },
      [],
    ],
    [
      'but not none',
      { afterMode: 'any', upstream: [absent('eu'), absent('us')] },
      ['upstream'],
    ],
    [
      'soak until the last has',
      { policy: soak, upstream: [fresher, fresh] },
      ['soak 11.5'],
    ],
    [
      'or the first, with "any"',
      { afterMode: 'any', policy: soak, upstream: [fresher, fresh, cutShort] },
      ['soak 11'],
    ],
    [
      'keep a soak that was completed',
      {
        policy: soak,
        upstream: [passed('eu', { since: HOUR, until: 3 * HOUR })],
      },
      [],
    ],
    [
      'do not add up two stays',
      {
        policy: soak,
        upstream: [
          passed('eu', { since: 9 * HOUR }, { since: 0, until: 1.5 * HOUR }),
        ],
      },
      ['soak 11'],
    ],
    [
      'stop a release whose soak was cut short',
      { policy: soak, upstream: [fresh, cutShort] },
      'Release 7 left ap before it had soaked for 2 hours',
    ],
    [
      'unless another may still do',
      { afterMode: 'any', policy: soak, upstream: [absent('eu'), cutShort] },
      ['upstream'],
    ],
    [
      'do not count where it was rolled back',
      {
        upstream: [passed('eu')],
        marks: [{ kind: 'rolled-back', release: 7, stage: 'eu' }],
      },
      'Release 7 was rolled back in eu',
    ],
  ])('%s', (_, facts, expected) => {
    expect(standing(facts)).toEqual(expected);
  });
});

describe('an approval', () => {
  const policy = { approvals: { groups: ['{{ owner }}'], count: 1 } };
  const approval = {
    kind: 'approved',
    stage: 'prod',
    by: 'user:default/a',
    memberOf: ['group:default/payments'],
  };

  it.each([
    ['counts', {}, []],
    [
      'not from one who asked, however that is spelled',
      { askers: ['User:default/A'] },
      ['approval'],
    ],
    [
      'not for another stage',
      { marks: [{ ...approval, stage: 'dev' }] },
      ['approval'],
    ],
    [
      'not once the app has another owner',
      { owner: 'group:default/search' },
      ['approval'],
    ],
  ])('%s', (_, facts, expected) => {
    expect(standing({ policy, marks: [approval], ...facts })).toEqual(expected);
  });
});

it("keeps other owners' apps out of a pipeline", () => {
  expect(standing({ owners: ['group:default/payments'] })).toEqual([]);
  expect(standing({ owners: ['group:default/sre'], owner: undefined })).toMatch(
    /only for apps of group:default\/sre, and this one has no owner/,
  );
});
