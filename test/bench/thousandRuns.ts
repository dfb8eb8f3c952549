import { waitFor } from '@throughline/local-stack';
import { setTimeout as sleep } from 'node:timers/promises';
import { names, plainApp, withFiles } from './apps';
import { Backend } from './Backend';
import { compare, median, percentile, tell, type Figures } from './figures';
import { floor, stepsOf } from './Floor';
import type { Report, Sent } from './probe';
import { namespaceOf, withStack, type Stack } from './Stack';

const APPS = names('app', 1_000);
const MODEL = 'model-plain';
const IDLE_MS = 60_000;
const ASKED_EVERY_MS = 250;
const MIB = 1024 * 1024;

/** Each run has an empty cluster, and the floor's has no backend beside it. */
export async function thousandRuns(runs: number): Promise<Figures> {
  const figures: Figures = {};
  const growths: number[] = [];
  const peaks: number[] = [];
  const latencies: number[] = [];
  let steps: Sent[][] | undefined;

  const throughline = (run: number) =>
    withStack(async stack => {
      const backend = await new Backend(stack).start();
      try {
        await backend.quiet();
        const empty = await settledReport(backend);
        await backend.register(withFiles([MODEL, ...APPS], plainApp));
        await backend.release([MODEL]);
        steps = stepsOf((await backend.report()).requests, MODEL);
        await backend.quiet();
        const burst = backend.release(APPS);
        const [took, latency] = await Promise.all([
          burst,
          latencyRatio(backend, stack, burst),
        ]);
        latencies.push(latency);
        await backend.quiet();
        tell(
          `1,000 apps took ${took} ms, and their events and spans were delivered ${backend.deliveries.at(-1)} ms later`,
        );
        const { peakResident } = await backend.report();
        peaks.push((peakResident - empty.memory.rss) / MIB);
        tell(
          `At its peak, the backend had ${Math.round(peakResident / MIB)} MiB resident`,
        );
        growths.push(growthOf(empty, await settledReport(backend)));
        if (run === runs - 1) {
          figures.idleRequests = await idleRequests(backend);
          figures.restartWrites = await restartWrites(backend, stack);
        }
        return took;
      } finally {
        await backend.stop();
      }
    });
  const plainClient = () =>
    withStack(async stack => {
      await floor(stack, { model: MODEL, steps: steps! }, ['warm']);
      return floor(stack, { model: MODEL, steps: steps! }, APPS);
    });

  // The second side goes first, and the floor needs the objects of a run of Throughline.
  figures.thousandAppsRatio =
    1 /
    (await compare('1,000 apps', runs, {
      floor: plainClient,
      Throughline: throughline,
    }));
  return {
    ...figures,
    burstLatencyRatio: median(latencies),
    peakMemoryMiB: median(peaks),
    memoryMiB: median(growths),
  };
}

/** Asks for an app's status and for a Deployment by turns, for as long as the burst lasts. */
async function latencyRatio(
  backend: Backend,
  { kube }: Stack,
  burst: Promise<unknown>,
): Promise<number> {
  let isOver = false;
  const end = () => (isOver = true);
  burst.then(end, end);
  const deployment = `/apis/apps/v1/namespaces/${namespaceOf(MODEL)}/deployments/api`;
  const sides = [
    (turn: number) => backend.api.getStatus(APPS[(turn * 37) % APPS.length]),
    () => kube.send('GET', deployment),
  ].map(ask => ({ ask, times: [] as number[] }));
  for (let turn = 0; ; turn++) {
    await sleep(ASKED_EVERY_MS);
    if (isOver) break;
    const { ask, times } = sides[turn % 2];
    const started = performance.now();
    await ask(turn);
    times.push(performance.now() - started);
  }
  const [status, get] = sides.map(({ times }) => percentile(times, 95));
  tell(
    `In the burst, at the 95th percentile of ${sides[0].times.length}: ${Math.round(status)} ms for a status, and ${Math.round(get)} ms for the API server's GET`,
  );
  return status / get;
}

/** The second of two: freed pages go back in the background, and the first still holds the probe's list of requests. */
async function settledReport(backend: Backend): Promise<Report> {
  await backend.report();
  await backend.quiet();
  return backend.report();
}

/** The larger of the two, as memory that a start leaves behind can hide the heap's growth. */
function growthOf(before: Report, after: Report): number {
  const [resident, heap] = (['rss', 'heapUsed'] as const).map(
    key => (after.memory[key] - before.memory[key]) / MIB,
  );
  tell(
    `From ${Math.round(before.memory.rss / MIB)} MiB resident: ${Math.round(resident)} MiB more, and ${Math.round(heap)} MiB more heap`,
  );
  return Math.max(resident, heap);
}

async function idleRequests(backend: Backend): Promise<number> {
  await sleep(IDLE_MS);
  const { requests } = await backend.report();
  const byPath = Map.groupBy(requests, ({ path }) => path.split('?')[0]);
  const isWatch = (request?: Sent) => request?.path.includes('watch=true');
  // A list is a watch's own if the next request for that collection is its next page, or the watch.
  const others = [...byPath.values()].flatMap(same =>
    same.filter(
      (request, index) =>
        !isWatch(request) &&
        !isWatch(same[index + 1]) &&
        !same[index + 1]?.path.includes('continue='),
    ),
  );
  return others.length;
}

async function restartWrites(
  backend: Backend,
  { kube }: Stack,
): Promise<number> {
  await backend.stop();
  await backend.start();
  await backend.quiet();
  // Its repair shows that the backend is at work, and that the probe sees writes.
  const service = `/api/v1/namespaces/${namespaceOf(APPS.at(-1)!)}/services/api`;
  await kube.send('DELETE', service);
  await waitFor('a deleted Service to be put back', () => kube.get(service), {
    timeoutMs: 120_000,
  });
  await backend.quiet();
  const writes = (await backend.report()).requests.filter(
    ({ method }) => method !== 'GET',
  );
  const repair = writes.findIndex(({ path }) => path.startsWith(service));
  if (repair < 0) throw new Error('The probe did not see the repair.');
  return writes.length - 1;
}
