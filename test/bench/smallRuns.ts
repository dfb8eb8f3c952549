import { checkedApp, names, plainApp, withFiles } from './apps';
import { Backend } from './Backend';
import { compare, median, tell, type Figures } from './figures';
import { floor, stepsOf } from './Floor';
import { withStack } from './Stack';

const WARM_UPS = 100;
const SINGLE_RUNS = 15;
const HUNDRED_RUNS = 7;
const CHECKED_RUNS = 9;
const STATUS_RUNS = 301;

/** All that shares one cluster and one backend. */
export function smallRuns(
  wanted: (figure: keyof Figures) => boolean,
): Promise<Figures> {
  return withStack(async stack => {
    const backend = await new Backend(stack).start();
    try {
      const hundreds = names(
        'many',
        wanted('hundredAppsRatio') ? HUNDRED_RUNS : 0,
      ).map(prefix => names(prefix, 100));
      await backend.register({
        ...withFiles(
          [
            'model-plain',
            'short',
            'long',
            ...names('warm', WARM_UPS),
            ...names('one', SINGLE_RUNS),
            ...hundreds.flat(),
          ],
          plainApp,
        ),
        ...withFiles(
          ['model-checked', ...names('checked', CHECKED_RUNS)],
          checkedApp,
        ),
      });
      await backend.release(['model-plain', 'model-checked']);
      const { requests } = await backend.report();
      const [plain, checked] = ['model-plain', 'model-checked'].map(model => ({
        model,
        steps: stepsOf(requests, model),
      }));
      await backend.release(names('warm', WARM_UPS));
      await floor(stack, plain, names('floor-warm', WARM_UPS));
      const floorAfterQuiet: typeof floor = async (...args) => {
        await backend.quiet();
        return floor(...args);
      };

      /** Also tells how long after the clock had stopped the last event and span were delivered. */
      const measure: typeof compare = async (what, ...rest) => {
        await backend.quiet();
        backend.deliveries.length = 0;
        const ratio = await compare(what, ...rest);
        await backend.quiet();
        tell(
          `${what}, events and spans: delivered a median ${median(backend.deliveries)} ms later`,
        );
        return ratio;
      };

      const figures: Figures = {};
      if (wanted('oneAppRatio'))
        figures.oneAppRatio = await measure('One app', SINGLE_RUNS, {
          Throughline: run => backend.release([`one-${run}`]),
          floor: run => floorAfterQuiet(stack, plain, [`floor-one-${run}`]),
        });
      if (wanted('checkedRolloutRatio'))
        figures.checkedRolloutRatio = await measure(
          'Four tasks',
          CHECKED_RUNS,
          {
            Throughline: run => backend.release([`checked-${run}`]),
            floor: run =>
              floorAfterQuiet(stack, checked, [`floor-checked-${run}`]),
          },
        );
      if (wanted('hundredAppsRatio'))
        figures.hundredAppsRatio = await measure('100 apps', HUNDRED_RUNS, {
          Throughline: run => backend.release(hundreds[run]),
          floor: run =>
            floorAfterQuiet(stack, plain, names(`floor-many-${run}`, 100)),
        });
      if (wanted('statusRatio'))
        figures.statusRatio = await compareStatus(backend);
      return figures;
    } finally {
      await backend.stop();
    }
  });
}

/** Each history is a real rollout, copies of its rows, and a real one on top. */
async function compareStatus(backend: Backend): Promise<number> {
  await backend.release(['short', 'long']);
  backend.withDatabase(database => {
    for (const [app, count] of Object.entries({ short: 10, long: 10_000 }))
      database.exec(`
        create temp table numbers as with recursive up(n) as (select 2 union all select n + 1 from up where n < ${count - 1}) select n from up;
        create temp table copies as select n, releases.* from releases, numbers where app = '${app}';
        update copies set id = n, created_at = created_at - 3600000;
        alter table copies drop column n;
        insert into releases select * from copies;
        drop table copies;
        create temp table copies as select n, rollouts.* from rollouts, numbers where app = '${app}';
        update copies set id = id || n, sequence = n, release = n, trace_id = lower(hex(randomblob(16)));
        alter table copies drop column n;
        insert into rollouts select * from copies;
        drop table copies;
        drop table numbers;
      `);
  });
  await backend.release(['short', 'long']);
  await backend.quiet();
  const time = (app: string, newest: number) => async () => {
    const started = performance.now();
    const { release } = await backend.api.getStatus(app);
    if (release?.id !== newest)
      throw new Error(`${app} is at release ${release?.id}, not ${newest}.`);
    return performance.now() - started;
  };
  return compare('Status', STATUS_RUNS, {
    '10,000 rollouts': time('long', 10_000),
    '10 rollouts': time('short', 10),
  });
}
