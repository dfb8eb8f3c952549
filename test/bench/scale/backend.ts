import knex from 'knex';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { putFile } from '../../rig/putFile';
// eslint-disable-next-line @backstage/no-relative-monorepo-imports
import '../../../packages/backend/src/index';

// The demo's backend. On SIGURG it reports what it has used, and on SIGUSR2 it collects its garbage first.

export interface Usage {
  processorMs: number;
  /** Of Throughline's own database. */
  queries: number;
  heapMiB: number;
}

let queries = 0;
const { prototype } = (knex as any).Client;
const { query } = prototype;
prototype.query = function counted(...args: unknown[]) {
  if (this.config.connection?.filename?.endsWith('throughline.sqlite'))
    queries++;
  return query.apply(this, args);
};

function report() {
  const { user, system } = process.cpuUsage();
  const usage: Usage = {
    processorMs: (user + system) / 1000,
    queries,
    heapMiB: process.memoryUsage().heapUsed / 2 ** 20,
  };
  putFile(process.env.THROUGHLINE_BENCH_REPORT!, JSON.stringify(usage));
}

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');
process.on('SIGURG', report);
process.on('SIGUSR2', () => {
  collectGarbage({ type: 'major', flavor: 'last-resort' });
  report();
});
