import { awaitEvidence } from './awaitEvidence';

const step: any = {
  state: 'Running',
  deployer: 'Acme',
  timeoutMs: 1_000,
  startedAt: 0,
  newImages: [],
  values: [
    {
      of: { kind: 'artifact', name: 'redis' },
      field: 'revision',
      value: '2.0.0',
      changed: true,
    },
  ],
};

/** A module's step has reported this, and a stand-in for the watches finds the namespace empty. */
const after = (report: object, now = 0): any => ({
  rollout: {
    target: { namespace: 'dev' },
    root: { children: [{ role: 'delivery', ...report }] },
  },
  snapshot: { workloads: [] },
  delivered: { follow() {}, workloadsIn: async () => [] },
  now,
});

it.each<[object, RegExp]>([
  [{ applied: true }, /^Succeeded: Acme has applied the release/],
  [{ applied: false }, /^Running: .*no evidence of version of chart redis/],
  [{ written: true }, /^Running/],
])("takes a module's report of %j", async (report, expected) => {
  const { step: next } = await awaitEvidence(after(report), step);
  expect(`${next.state}: ${next.reason}`).toMatch(expected);
});

it('fails once its time is up', async () => {
  await expect(awaitEvidence(after({}, 1_000), step)).rejects.toThrow(
    /not in namespace dev after 1 s: there is no evidence/,
  );
});
