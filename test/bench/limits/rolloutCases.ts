import { SOURCE_LIMITS as LIMITS } from '@throughline/backstage-plugin-spec';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Backend } from '../Backend';
import { withStack } from '../Stack';
import {
  denseSize,
  resultOf,
  tenthOf,
  times,
  type Case,
  type Result,
} from './Case';
import { checks, NEEDS, queries, workloads, type Files } from './sources';

/** A limit that is measured from the request for a release until its rollout has succeeded. */
export interface RolloutCase extends Case {
  filesOf(app: string, n: number): Files;
}

const RUNS = 4;

export const ROLLOUT_CASES: RolloutCase[] = [
  {
    name: 'rollout: evaluations in a chain',
    maximum: LIMITS.checks,
    filesOf: (app, n) => checks(app, 'evaluation', n, NEEDS.previous),
  },
  {
    name: 'rollout: evaluations side by side',
    maximum: LIMITS.checks,
    filesOf: (app, n) => checks(app, 'evaluation', n, NEEDS.none),
  },
  {
    name: 'rollout: evaluations that need all earlier ones',
    maximum: LIMITS.checks,
    sizeOf: denseSize,
    filesOf: (app, n) => checks(app, 'evaluation', n, NEEDS.all),
  },
  {
    name: 'rollout: objectives',
    maximum: 50,
    filesOf: (app, n) =>
      queries(
        app,
        times(n, () => 'up'),
      ),
  },
  {
    name: 'rollout: tasks in a chain',
    maximum: LIMITS.checks,
    filesOf: (app, n) => checks(app, 'task', n, NEEDS.previous),
  },
  {
    name: 'rollout: tasks side by side',
    maximum: LIMITS.checks,
    filesOf: (app, n) => checks(app, 'task', n, NEEDS.none),
  },
  {
    name: 'rollout: workloads',
    maximum: LIMITS.workloads,
    filesOf: (app, n) => workloads(app, n),
  },
];

/** A stand-in for Prometheus that answers 1 to every query. */
async function serveOnes() {
  const server = createServer((request, response) =>
    request.resume().on('end', () =>
      response.end(
        JSON.stringify({
          status: 'success',
          data: { resultType: 'scalar', result: [0, '1'] },
        }),
      ),
    ),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}

/** The backend's processor time, as the least of several releases. */
export async function measureRollouts(
  cases: RolloutCase[],
  report: (result: Result) => void,
): Promise<void> {
  const sidesOf = (limit: RolloutCase) =>
    [tenthOf(limit), limit.maximum].map(n => {
      const app = `case${cases.indexOf(limit)}-${n}`;
      return { app, files: limit.filesOf(app, n), ms: [] as number[] };
    });
  const prometheus = await serveOnes();
  const url = `http://127.0.0.1:${(prometheus.address() as AddressInfo).port}`;
  try {
    await withStack(async stack => {
      const backend = new Backend(stack);
      const pollEvery = (pollInterval: object) =>
        backend.start({
          metrics: { providers: [{ name: 'prometheus', url }] },
          sources: { pollInterval },
        });
      try {
        await pollEvery({ seconds: 1 });
        await backend.register(
          Object.fromEntries(
            cases.flatMap(sidesOf).map(({ app, files }) => [app, files]),
          ),
        );
        // Polls would be counted too.
        await backend.stop();
        await pollEvery({ hours: 1 });
        for (const limit of cases) {
          const sides = sidesOf(limit);
          for (let run = 0; run < RUNS; run++)
            // The tenth is cheap, and noise in it would flatter the ratio.
            for (const { app, files, ms } of [
              sides[0],
              ...sides.toReversed(),
              sides[0],
            ]) {
              const names = Object.keys(files)
                .filter(file => file !== 'context.yaml')
                .map(file => file.replace('.yaml', ''));
              ms.push(await backend.processorMsOfRelease(app, names));
            }
          const [tenth, whole] = sides.map(({ ms }) => Math.min(...ms));
          report(resultOf(limit, [tenth, whole]));
        }
      } finally {
        await backend.stop();
      }
    });
  } finally {
    prometheus.close();
  }
}
