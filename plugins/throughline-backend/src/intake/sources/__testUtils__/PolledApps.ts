import type { UrlReaderService } from '@backstage/backend-plugin-api';
import { ConfigReader } from '@backstage/config';
import { ScmIntegrations } from '@backstage/integration';
import { setImmediate } from 'node:timers/promises';
import { pipelinesOf, settingsOf } from '../../../__testUtils__/pipelinesOf';
import { GitHosts } from '../../../gitHosts/GitHosts';
import type { App } from '../../../model/apps';
import { afterPoll, hasChanged } from '../../../sources/changes';
import { HostedSources } from '../../../sources/hosted/HostedSources';
import { RepoCopies } from '../../../sources/hosted/RepoCopies';
import type { CopyLimits } from '../../../sources/hosted/unpack';
import { SourceReader, type Reading } from '../../../sources/SourceReader';
import { SourcePoller } from '../SourcePoller';

const STAGES = [{ name: 'dev', cluster: 'local', namespace: '{{ app }}' }];

/**
 * Apps whose sources the real poller and reader get from a Git host. Stand-ins: the apps are stored in memory, and a
 * release is only noted. The benchmark uses it too, so it needs no Jest.
 */
export class PolledApps {
  readonly apps = new Map<string, App>();
  /** Each as its app and its commit. */
  readonly releases: string[][] = [];
  reader!: SourceReader;
  poller!: SourcePoller;
  #copies?: RepoCopies;
  #skewMs = 0;
  #onRead = () => {};
  readonly now = () => Date.now() + this.#skewMs;

  constructor(
    private readonly host: { url: string; integrations: object },
    private readonly more: { limits?: CopyLimits } = {},
  ) {
    this.restart();
  }

  add(name: string, url: string): void {
    const entity = {
      ref: `component:default/${name}`,
      tags: [],
      kubernetesId: name,
      source: `url:${url}`,
    };
    this.apps.set(name, {
      name,
      entity,
      life: 'active',
      source: { problems: [] },
      revision: 1,
    });
  }

  pass(ms: number): void {
    this.#skewMs += ms;
  }

  /** Resolves when each app has been tried once. */
  async poll(routine = true): Promise<void> {
    let left = this.apps.size;
    await new Promise<void>(resolve => {
      this.#onRead = () => --left === 0 && resolve();
      this.poller.poll([...this.apps.values()], { routine });
    });
    await setImmediate();
  }

  problemsOf(name: string): string[] {
    return this.apps
      .get(name)!
      .source.problems.map(({ message, fix }) => `${message} ${fix}`);
  }

  /** Forgets all but what is stored. */
  restart(): void {
    this.stop();
    const { now } = this;
    this.#copies = new RepoCopies(this.more.limits);
    const gitHosts = new GitHosts(this.#integrations(), { now });
    const reader = this.#readerOf({
      hosted: new HostedSources(gitHosts, this.#copies, now),
    });
    this.reader = reader;
    this.poller = new SourcePoller({
      reader: {
        expect: (app: App) => reader.expect(app),
        readIfChanged: (...read: Parameters<SourceReader['readIfChanged']>) =>
          reader.readIfChanged(...read).finally(() => this.#onRead()),
      },
      store: {
        apps: {
          find: async (name: string) => this.apps.get(name),
          update: async (app: App, change: Partial<App>) =>
            this.#update(app, change),
        },
      },
      releases: {
        mayBeSlow: ({ withRepo }: Reading) => withRepo !== undefined,
        cutFromSource: async (app: App, reading: Reading) =>
          this.#cut(app, reading),
      },
      logger: console,
    } as never);
  }

  /** One that reads as it does on other hosts. */
  readerWith(urlReader: UrlReaderService): SourceReader {
    return this.#readerOf({ urlReader });
  }

  forgetCopies(): void {
    this.#copies?.clear();
  }

  stop(): void {
    this.poller?.stop();
    this.forgetCopies();
  }

  #integrations() {
    return ScmIntegrations.fromConfig(
      new ConfigReader({ integrations: this.host.integrations } as never),
    );
  }

  #readerOf({
    urlReader,
    hosted,
  }: {
    urlReader?: UrlReaderService;
    hosted?: HostedSources;
  }) {
    return new SourceReader({
      urlReader: urlReader!,
      hosted,
      integrations: this.#integrations(),
      pipelines: pipelinesOf({ pipelines: { default: { stages: STAGES } } }),
      allowedSources: [this.host.url],
      sharedChecks: settingsOf().sharedChecks,
      formerStages: async () => new Map(),
    });
  }

  #update(app: App, change: Partial<App>): boolean {
    if (this.apps.get(app.name)?.revision !== app.revision) return false;
    this.apps.set(app.name, { ...app, ...change, revision: app.revision + 1 });
    return true;
  }

  #cut(app: App, reading: Reading): boolean {
    const settled = reading.definition !== undefined;
    const source = {
      ...afterPoll(app.source, reading, settled),
      problems: reading.problems,
    };
    if (!this.#update(app, { source })) return false;
    if (settled && hasChanged(app.source, reading))
      this.releases.push([app.name, reading.commit!]);
    return true;
  }
}
