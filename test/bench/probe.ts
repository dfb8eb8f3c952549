import { subscribe } from 'node:diagnostics_channel';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { putFile } from '../rig/putFile';

// Runs inside the backend. On SIGUSR2 it reports its memory, and its requests to Kubernetes since the last report.
// On SIGURG it reports the milliseconds of processor time that it has used.

export interface Sent {
  method: string;
  path: string;
  /** Only in the namespaces of the apps that the floor copies. */
  body?: string;
}

export interface Report {
  requests: Sent[];
  memory: NodeJS.MemoryUsage;
  /** Since the last report. */
  peakResident: number;
}

const requests: Sent[] = [];
subscribe(
  'undici:request:create',
  ({ request: { method, path, body } }: any) => {
    if (/^\/(api\/v1|apis)\//.test(path))
      requests.push({
        method,
        path,
        body: path.includes('/namespaces/model') ? body?.toString() : undefined,
      });
  },
);

let peakResident = 0;
const notePeak = () =>
  (peakResident = Math.max(peakResident, process.memoryUsage.rss()));
setInterval(notePeak, 50).unref();

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');
process.on('SIGUSR2', () => {
  notePeak();
  // This kind also hands free pages back, as V8 does by itself some seconds after the process has come to rest.
  collectGarbage({ type: 'major', flavor: 'last-resort' });
  const report: Report = {
    memory: process.memoryUsage(),
    peakResident,
    requests: requests.splice(0),
  };
  peakResident = 0;
  putFile(process.env.THROUGHLINE_BENCH_REPORT!, JSON.stringify(report));
});
process.on('SIGURG', () => {
  const { user, system } = process.cpuUsage();
  putFile(
    process.env.THROUGHLINE_BENCH_REPORT!,
    String((user + system) / 1000),
  );
});
