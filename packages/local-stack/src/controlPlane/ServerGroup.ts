import { existsSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../errors';
import { logTail } from '../processes/logTail';
import {
  describeExit,
  ManagedProcess,
  ProcessOptions,
  startProcess,
} from '../processes/startProcess';
import { waitFor } from '../processes/waitFor';

export type Server = Omit<ProcessOptions, 'logFile'>;

const START_TIMEOUT_MS = 120_000;

/** Servers that start in tiers, each needing those before it, and stop in the reverse order. */
export class ServerGroup {
  private readonly tiers: string[][] = [];
  private readonly running = new Map<
    string,
    { server: Server; child: ManagedProcess }
  >();
  private readonly death = new AbortController();
  private readonly interrupted: AbortSignal;
  private stopping = false;

  constructor(
    private readonly logDir: string,
    signal?: AbortSignal,
  ) {
    this.interrupted = AbortSignal.any(
      signal ? [signal, this.death.signal] : [this.death.signal],
    );
  }

  async startTier(...servers: Server[]): Promise<void> {
    this.tiers.push(servers.map(({ name }) => name));
    for (const server of servers) {
      this.interrupted.throwIfAborted();
      await this.start(server);
    }
  }

  pidOf(name: string): number | undefined {
    return this.running.get(name)?.child.pid;
  }

  /** Runs `meanwhile` with the server down. Resolves once the new process runs, which is before it is ready. */
  async restart(name: string, meanwhile?: () => Promise<void>): Promise<void> {
    const old = this.running.get(name);
    if (!old) throw new Error(`No server is named ${name}.`);
    this.running.delete(name);
    await old.child.stop();
    await meanwhile?.();
    if (!this.stopping) await this.start(old.server);
  }

  /** Waits for a probe, but gives up at once when a server dies or the caller cancels. */
  async waitUntil<T>(
    what: string,
    probe: () => Promise<T>,
  ): Promise<NonNullable<T>> {
    try {
      return await waitFor(what, probe, {
        timeoutMs: START_TIMEOUT_MS,
        signal: this.interrupted,
      });
    } catch (error) {
      this.interrupted.throwIfAborted();
      throw new Error(
        `${messageOf(error)}. The servers' logs are in ${this.logDir}.`,
      );
    }
  }

  /** Reports the first server that exits without being asked to. */
  onDeath(listener: (message: string) => void): void {
    const { signal } = this.death;
    signal.addEventListener('abort', () => listener(messageOf(signal.reason)));
  }

  async stop(): Promise<void> {
    this.stopping = true;
    for (const tier of [...this.tiers].reverse()) {
      await Promise.all(tier.map(name => this.running.get(name)?.child.stop()));
    }
  }

  private async start(server: Server): Promise<void> {
    const logFile = join(this.logDir, `${server.name}.log`);
    if (existsSync(logFile))
      renameSync(logFile, join(this.logDir, `${server.name}.previous.log`));
    // The user's ETCD_* or proxy variables would change what the flags mean. GOGC only trades memory for speed.
    const env = { GOGC: process.env.GOGC, ...server.env };
    const child = await startProcess({ ...server, env, logFile });
    this.running.set(server.name, { server, child });
    void child.exited.then(async exit => {
      if (this.stopping || this.pidOf(server.name) !== child.pid) return;
      const tail = await logTail(logFile).catch(messageOf);
      this.death.abort(
        new Error(
          `${server.name} ${describeExit(exit)}. The end of ${logFile}:\n${tail}`,
        ),
      );
    });
  }
}
