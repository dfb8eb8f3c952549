import * as fc from 'fast-check';
import { policyOf } from '../../config/policySettings';
import { assess, type Facts } from './assess';
import { DAYS } from './types';

const HOUR = 3_600_000;
const START = Date.UTC(2026, 2, 23);
const SRE = 'group:default/sre';
const USERS = ['user:default/ada', 'user:default/bo', 'user:default/cy'];

// Two weeks, in which Oslo's clocks change.
const times = fc.nat(14 * 24).map(hours => START + hours * HOUR);
const optional = <T>(value: fc.Arbitrary<T>) =>
  fc.option(value, { nil: undefined, freq: 2 });

const policies = fc
  .record({
    soak: optional(fc.constant(48 * HOUR)),
    approvals: optional(fc.nat(2).map(count => ({ groups: [SRE], count }))),
    windows: fc.array(
      fc.record({
        days: fc.subarray([...DAYS], { minLength: 1 }),
        from: fc.constantFrom('02:00', '09:00', '22:00'),
        until: fc.constantFrom('03:00', '16:00'),
        timeZone: fc.constantFrom('UTC', 'Europe/Oslo'),
      }),
      { maxLength: 2 },
    ),
    freezes: fc.array(
      times.map(from => ({ from, until: from + 60 * HOUR, timeZone: 'UTC' })),
      { maxLength: 2 },
    ),
  })
  .map(given => policyOf(given as any));

const upstreamOf = (stage: string) =>
  optional(times).map(since =>
    since === undefined
      ? { stage, stays: [] }
      : { stage, pass: { stage }, stays: [{ since }] },
  );
const approvalBy = (by: string) => ({
  kind: 'approved' as const,
  stage: 'prod',
  release: 7,
  time: START,
  memberOf: [SRE],
  by,
});

const anyFacts = fc.record({
  stage: fc.record({
    name: fc.constant('prod'),
    pipeline: fc.constant('main'),
    afterMode: fc.constantFrom('all', 'any'),
    policy: policies,
  }),
  app: fc.constant('shop'),
  release: fc.constant(7),
  upstream: fc.tuple(upstreamOf('eu'), upstreamOf('us')),
  marks: fc.subarray(USERS).map(users => users.map(approvalBy)),
  askers: fc.subarray(USERS, { maxLength: 2 }),
  removals: fc.constant([]),
  now: times,
}) as fc.Arbitrary<unknown> as fc.Arbitrary<Facts>;

const forAnyFacts = (check: (facts: Facts) => void) =>
  fc.assert(fc.property(anyFacts, check), { seed: 20261230, numRuns: 400 });
const kindsOf = (facts: Facts) => assess(facts).waits.map(({ kind }) => kind);

describe('under any policy, a release', () => {
  it('waits for the stages before until it has passed all of them, or any', () =>
    forAnyFacts(facts => {
      const { upstream, stage } = facts;
      const needed = stage.afterMode === 'all' ? upstream.length : 1;
      expect(kindsOf(facts).includes('upstream')).toBe(
        upstream.filter(({ pass }) => pass).length < needed,
      );
    }));

  it('waits for approval until enough have given it who did not ask', () =>
    forAnyFacts(facts => {
      const { marks, askers, stage } = facts;
      expect(kindsOf(facts).includes('approval')).toBe(
        marks.filter(({ by }) => !askers.includes(by)).length <
          (stage.policy.approvals?.count ?? 0),
      );
    }));

  it('waits in every freeze', () =>
    forAnyFacts(facts => {
      const { stage, now } = facts;
      expect(kindsOf(facts).includes('freeze')).toBe(
        stage.policy.freezes.some(
          ({ from, until }) => from <= now && now < until,
        ),
      );
    }));

  it('is told when its soak or a closed window ends, to the millisecond', () =>
    forAnyFacts(facts => {
      // A freeze can move the opening that a release waits for.
      const policy = { ...facts.stage.policy, freezes: [] };
      const thawed = { ...facts, stage: { ...facts.stage, policy } };
      for (const { kind, until } of assess(thawed).waits.filter(wait =>
        ['soak', 'window'].includes(wait.kind),
      )) {
        expect(kindsOf({ ...thawed, now: until! - 1 })).toContain(kind);
        expect(kindsOf({ ...thawed, now: until! })).not.toContain(kind);
      }
    }));

  it('is barred once it is rejected, whoever has approved it', () =>
    forAnyFacts(facts => {
      const rejection = { ...approvalBy('x'), kind: 'rejected' as const };
      expect(assess(facts).barred).toBeUndefined();
      expect(
        assess({ ...facts, marks: [...facts.marks, rejection] }),
      ).toMatchObject({
        barred: 'Release 7 was rejected by x',
        stopped: 'Release 7 was rejected by x',
      });
    }));
});
