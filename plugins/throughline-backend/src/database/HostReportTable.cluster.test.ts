import { reportId, type StatusReport } from '../model/hostReports';
import { databases, ENGINES, openStore } from './__testUtils__/engines';

const KEY = { app: 'shop', stage: 'prod' };
const report: StatusReport = {
  ...KEY,
  kind: 'status',
  repo: 'https://git.example.com/acme/shop',
  commit: 'a'.repeat(40),
  build: '',
  release: 1,
  state: 'waiting',
  description: '',
};
const NOW = Date.UTC(2026, 0, 1);

describe.each(ENGINES)('on %s', engine => {
  it('gives a report to one process at a time, keeps a change made meanwhile, and shares a quota', async () => {
    const store = await openStore(await databases.init(engine));
    const { hostReports: table, hostQuotas } = store;
    const id = reportId(report);
    const put = (description: string) =>
      table.put({ report: { ...report, description }, phase: 'waiting' }, NOW);
    expect([await put('one'), await put('one')]).toEqual([true, false]);

    const forgotten = () => table.takeForgotten({ since: 0, before: NOW }, NOW);
    expect(await forgotten()).toEqual([{ ...report, description: 'one' }]);
    expect(await forgotten()).toEqual([]);

    const holds = await Promise.all(
      [1, 2, 3].map(() => table.hold(id, NOW, NOW + 10)),
    );
    const [first, ...others] = holds.filter(each => typeof each === 'object');
    expect(others).toEqual([]);
    await put('two');
    await table.release(first);
    const frozen: any = await table.hold(id, NOW, NOW + 20);
    const next: any = await table.hold(id, NOW + 20, NOW + 30);
    expect(next.report.description).toBe('two');
    expect(await table.remember(frozen, {}, NOW + 40)).toBe(false);
    await table.release(next);
    expect(await table.hold(id, NOW, NOW + 50)).toBeUndefined();

    await table.noteLine(KEY);
    expect(await table.withChangedLine()).toEqual([KEY]);
    expect(await table.ofRemovedStages()).toEqual([]);
    const blank = {
      kind: 'comment' as const,
      repo: report.repo,
      pullRequest: 1,
      passages: [],
    };
    expect(
      await store.transaction(each => each.hostReports.lockComment(blank, NOW)),
    ).toEqual(blank);

    const take = () => hostQuotas.take('host', { everyMs: 100, burst: 3 }, NOW);
    const taken = await Promise.all([1, 2, 3, 4, 5].map(take));
    expect(taken.filter(Boolean)).toEqual([NOW + 100, NOW + 100]);
    await hostQuotas.giveBack('host', 100);
    expect(await take()).toBeUndefined();
  });
});
