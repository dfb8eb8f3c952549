import {
  clusterConfig,
  grantAccess,
  REPO_ROOT,
  startPortal,
  rightsOf,
  type Portal,
  type PortalOptions,
} from '@throughline/demo';
import { freePort, waitFor } from '@throughline/local-stack';
import Database from 'better-sqlite3';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createReadStream, readFileSync, rmSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { stripVTControlCharacters } from 'node:util';
import { clientOf } from '../rig/clientOf';
import { eachOf } from '../rig/KubeClient';
import { entityOf, putFile } from '../rig/putFile';
import type { Report } from './probe';
import { namespaceOf, untilMachineIsQuiet, type Stack } from './Stack';

const LONG = { timeoutMs: 600_000 };

/** The demo's backend, on SQLite, with a probe inside. */
export class Backend {
  readonly #token = randomBytes(16).toString('hex');
  readonly api = clientOf(() => this.#portal!.url, this.#token);
  /** For each release, the milliseconds from its last success until the outbox was seen empty. */
  readonly deliveries: number[] = [];
  /** A stand-in that takes any spans. */
  readonly #collector = createServer((request, response) =>
    request.resume().on('end', () => response.end()),
  ).unref();
  #endedAt?: number;
  #options?: PortalOptions;
  #portal?: Portal;
  #releases = 0;

  constructor(private readonly stack: Stack) {}

  /** Also starts it again after `stop`. `settings` go under `throughline`. */
  async start(settings: object = {}) {
    this.#options ??= await this.#configure();
    process.env.THROUGHLINE_BENCH_REPORT = this.#path('report.json');
    const { config } = this.#options;
    this.#portal = await startPortal({
      ...this.#options,
      config: {
        ...config,
        throughline: {
          ...(config as { throughline: object }).throughline,
          ...settings,
        },
      },
    });
    return this;
  }

  async stop() {
    await this.#portal?.process.stop();
  }

  /** Once only. Resolves when the apps' sources have been read, and their namespaces are ready. */
  async register(apps: Record<string, Record<string, unknown>>) {
    const names = Object.keys(apps);
    for (const [app, files] of Object.entries(apps))
      for (const [name, content] of Object.entries(files))
        putFile(this.#path(`apps/${app}/${name}`), content);
    putFile(
      this.#path('apps/catalog-info.yaml'),
      names.map(app => entityOf(app, `dir:${app}`)),
    );
    const [{ metadata }] = await waitFor('the catalog', async () => {
      const locations = await (
        await this.#catalog('entities?filter=kind=location')
      ).json();
      return locations.length > 0 && locations;
    });
    await this.#catalog('refresh', {
      entityRef: `location:default/${metadata.name}`,
    });
    await this.stack.kube.createNamespaces(names.map(namespaceOf));
    await waitFor(
      'the sources to be read',
      () => this.#count(`apps where source like '%readAt%'`) === names.length,
      LONG,
    );
  }

  /** Milliseconds from sending the first request until the last app's success is stored, which the backend then logs. */
  async release(apps: string[]): Promise<number> {
    await this.quiet();
    return this.#release(apps, ['api']);
  }

  /** The processor time that the backend spends on new images for these workloads, until its events are sent. */
  async processorMsOfRelease(
    app: string,
    workloads: string[],
  ): Promise<number> {
    await this.#atRest();
    const before = await this.#ask<number>('SIGURG');
    await this.#release([app], workloads);
    await this.#atRest();
    return (await this.#ask<number>('SIGURG')) - before;
  }

  async #release(apps: string[], workloads: string[]): Promise<number> {
    const { logFile } = this.#portal!;
    const image = `registry.example.com/api:${++this.#releases}`;
    const images = Object.fromEntries(workloads.map(name => [name, image]));
    let position = statSync(logFile).size;
    const ends: number[] = [];
    const started = Date.now();
    await eachOf(apps, app => this.api.createRelease(app, { images }));
    const outcome = await waitFor(
      'the rollouts to end',
      async () => {
        const read = await text(createReadStream(logFile, { start: position }));
        const whole = read.slice(0, read.lastIndexOf('\n') + 1);
        position += Buffer.byteLength(whole);
        for (const [line, time, state] of stripVTControlCharacters(
          whole,
        ).matchAll(/^(\S+) .*Release \d+ of \S+ in dev: (\w+).*/gm)) {
          if (state !== 'Succeeded') return line;
          ends.push(Date.parse(time));
        }
        return ends.length >= apps.length;
      },
      LONG,
    );
    if (outcome !== true) throw new Error(outcome as string);
    this.#endedAt = Math.max(...ends);
    return this.#endedAt - started;
  }

  async quiet() {
    await this.#atRest();
    await untilMachineIsQuiet();
  }

  async #atRest() {
    await waitFor(
      'the events to be sent',
      () => this.#count('outbox') + this.#count('stages where busy') === 0,
      LONG,
    );
    if (this.#endedAt) this.deliveries.push(Date.now() - this.#endedAt);
    this.#endedAt = undefined;
  }

  report(): Promise<Report> {
    return this.#ask('SIGUSR2');
  }

  /** Asks the probe. */
  #ask<T>(signal: NodeJS.Signals): Promise<T> {
    const file = this.#path('report.json');
    rmSync(file, { force: true });
    process.kill(this.#portal!.process.pid, signal);
    return waitFor('a report', () => JSON.parse(readFileSync(file, 'utf8')));
  }

  withDatabase<T>(use: (database: Database.Database) => T): T {
    const database = new Database(this.#path('database/throughline.sqlite'));
    try {
      return use(database);
    } finally {
      database.close();
    }
  }

  #count(rows: string): number {
    return this.withDatabase(
      database =>
        database
          .prepare(`select count(*) from ${rows}`)
          .pluck()
          .get() as number,
    );
  }

  #path(name: string) {
    return join(this.stack.dir, name);
  }

  #catalog(route: string, body?: object) {
    return fetch(`${this.#portal!.url}/api/catalog/${route}`, {
      method: body ? 'POST' : 'GET',
      headers: {
        authorization: `Bearer ${this.#token}`,
        'content-type': 'application/json',
      },
      body: body && JSON.stringify(body),
    });
  }

  async #configure(): Promise<PortalOptions> {
    const { dir, kubeconfig } = this.stack;
    const cluster = clusterConfig(
      kubeconfig,
      'local',
      await grantAccess(kubeconfig, 'throughline', rightsOf()),
    );
    const stage = {
      name: 'dev',
      cluster: 'local',
      namespace: namespaceOf('{{ app }}'),
      namespaceAccess: 'unclaimed',
    };
    const manual = {
      ...stage,
      name: 'prod',
      after: ['dev'],
      promotion: 'manual',
      namespace: '{{ app }}-prod',
    };
    putFile(this.#path('apps/catalog-info.yaml'), '');
    await once(this.#collector.listen(0, '127.0.0.1'), 'listening');
    const { port } = this.#collector.address() as AddressInfo;
    return {
      dataDir: dir,
      // As an operator's portal runs.
      nodeOptions: [],
      port: await freePort(),
      token: this.#token,
      entry: join(REPO_ROOT, 'test/bench/backend.ts'),
      config: {
        // The catalog's own reprocessing is no part of a rollout.
        catalog: {
          processingInterval: { days: 1 },
          locations: [
            { type: 'file', target: this.#path('apps/catalog-info.yaml') },
          ],
        },
        kubernetes: {
          clusterLocatorMethods: [{ type: 'config', clusters: [cluster] }],
        },
        throughline: {
          allowedSources: [`file:${dir}`],
          // The default, which the demo's settings shorten.
          sources: { pollInterval: { minutes: 1 } },
          platform: { blockInternalPaths: false },
          telemetry: { otlp: { endpoint: `http://127.0.0.1:${port}` } },
          pipelines: { default: { stages: [stage, manual] }, observed: null },
        },
      },
    };
  }
}
