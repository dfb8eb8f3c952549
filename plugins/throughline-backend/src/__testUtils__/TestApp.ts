import { mockServices, TestDatabases } from '@backstage/backend-test-utils';
import { treeOfFiles } from '@throughline/backstage-plugin-manifests';
import { parseSource } from '@throughline/backstage-plugin-spec';
import { stringify } from 'yaml';
import { readStatus } from '../api/readStatus';
import type { Pipelines } from '../config/Pipelines';
import { connect } from '../database/connect';
import type { Store } from '../database/Store';
import { recordChange } from '../engine/loop/recordChange';
import type { PromotionContext } from '../engine/promotion/candidates';
import { settleLine } from '../engine/promotion/line';
import { Promoter } from '../engine/promotion/Promoter';
import { createRemoteHosts } from '../engine/releases/manifests/createRemoteHosts';
import { Releases } from '../engine/releases/Releases';
import { ManifestRenderer } from '../engine/rendering/ManifestRenderer';
import { lookAtApp, type LookServices } from '../intake/following/lookAtApp';
import { MetricProviders } from '../metrics/MetricProviders';
import type { SourceState } from '../model/apps';
import { isDeploy, mapSteps } from '../model/rollouts/tree';
import type { PodFacts } from '../model/rollouts/types';
import { withRoot } from '../model/rollouts/withRoot';
import { ImageRegistries } from '../registries/ImageRegistries';
import { Listings } from '../registries/Listings';
import { digest } from '../runtime/digest';
import type { WithRepo } from '../sources/trees/types';
import { pipelinesOf, registriesOf, settingsOf } from './pipelinesOf';

const databases = TestDatabases.create({ ids: ['SQLITE_3'] });

export const stage = (name: string, more = {}) => ({
  name,
  cluster: 'local',
  namespace: '{{ app }}-{{ stage }}',
  ...more,
});
export const spec = (image: string, more = {}) => ({
  version: 3,
  image,
  ingress: [],
  ...more,
});
export const context = (more = {}) => ({
  apiVersion: 'throughline.dev/v1',
  kind: 'AppContext',
  metadata: { name: 'shop' },
  spec: more,
});

/**
 * The app `shop` with the real releases, promotion and database. Stand-ins: its files are in memory, the Git host has
 * only `HEAD` on the branch, and a rollout ends when `finish` says so.
 */
export class TestApp {
  static readonly HEAD = 'a'.repeat(40);
  files: Record<string, object | undefined> = {};
  /** The repo's other files, by their paths from its root. The source is in `.throughline`. */
  repo: Record<string, string> = {};
  podFacts = (): PodFacts => ({});
  #time = Date.UTC(2026, 0, 1);
  readonly #clock = { now: () => ++this.#time };
  readonly #pipelines: Pipelines;
  readonly #promoter: Promoter;
  readonly #releases: Releases;
  readonly following: LookServices;

  /** By default, `dev` and then a manual `prod`. `more` has the other keys of `throughline`. */
  static async create(pipelines: object = {}, more: object = {}) {
    const knex = await databases.init('SQLITE_3');
    const { store } = await connect(
      mockServices.database({ knex }),
      20_000,
      settingsOf(more).manifests,
    );
    await store.apps.claim('shop', {
      ref: 'component:default/shop',
      owner: 'group:default/payments',
      tags: [],
      kubernetesId: 'shop',
      source: 'url:https://git.example.com/acme/shop/tree/main/.throughline',
    });
    return new TestApp(store, {
      ...more,
      pipelines: {
        default: {
          stages: [
            stage('dev'),
            stage('prod', { after: ['dev'], promotion: 'manual' }),
          ],
        },
        ...pipelines,
      },
    });
  }

  private constructor(
    readonly store: Store,
    private readonly throughline: object,
  ) {
    const settings = settingsOf(throughline);
    const metrics = new MetricProviders(settings.metrics.providers, new Map());
    const registries = registriesOf({ store, settings, metrics });
    this.#pipelines = pipelinesOf(throughline);
    this.#promoter = new Promoter({
      pipelines: this.#pipelines,
      registries,
      clock: this.#clock,
    });
    const imageRegistries = new ImageRegistries(settings.registries);
    this.#releases = new Releases({
      settings,
      imageRegistries,
      store,
      pipelines: this.#pipelines,
      registries,
      promoter: this.#promoter,
      clock: this.#clock,
      manifestRenderer: new ManifestRenderer(store, settings.manifests),
      remoteHosts: createRemoteHosts(settings.manifests, {} as any, {} as any),
      wake() {},
      reader: {
        read: async (_: unknown, commit?: string) => this.#read(commit),
        readIfChanged: async () => this.#read(),
      },
      gitHosts: {
        integrations: { byUrl: () => ({ type: 'github' }) },
        repo: (url: string) => ({
          url,
          findCommit: async (commit: string) => commit,
          contains: async () => false,
        }),
      },
      ownCommits: {
        releaseBefore: async () => undefined,
        areAllBetween: async () => false,
      },
    } as any);
    this.following = {
      store,
      settings,
      imageRegistries,
      listings: new Listings(imageRegistries, settings.manifests.remotes, 1000),
      releases: this.#releases,
      clock: this.#clock,
    };
  }

  /** The same app in another process, with other settings. */
  restarted(more: object): TestApp {
    const app = new TestApp(this.store, { ...this.throughline, ...more });
    app.#time = this.#time;
    return Object.assign(app, { files: this.files, repo: this.repo });
  }

  /** Lists what the app follows, once this much time has passed. */
  look(afterMs = 0) {
    this.#time += afterMs;
    return lookAtApp(this.following, 'shop', performance.now());
  }

  /** Changes files, of which `undefined` deletes one, and polls. */
  async push(files: TestApp['files'], etag?: SourceState['etag']) {
    Object.assign(this.files, files);
    await this.#releases.cutFromSource(await this.app(), {
      ...this.#read(),
      etag,
    });
  }

  async release(request: object = {}, by = 'ci') {
    return this.#releases.request(await this.app(), request, by);
  }

  decide<T>(decision: (promotion: PromotionContext) => Promise<T>) {
    return this.store.transaction(async store =>
      decision(this.#promoter.contextOf(store, await store.apps.lock('shop'))),
    );
  }

  /** What the timer does each second. */
  async admitDue() {
    for (const due of await this.store.line.due(Infinity))
      await this.decide(promotion => settleLine(promotion, due.stage));
  }

  /** Ends the stage's rollout. `written`: the workloads that it wrote, if it did not succeed. */
  finish(
    name: string,
    state: 'Succeeded' | 'Failed' | 'Aborted' = 'Succeeded',
    written: string[] = [],
  ) {
    return this.decide(async ({ store, app }) => {
      const newest = await store.rollouts.newest({ app: 'shop', stage: name });
      const before = await store.rollouts.get('shop', newest!.id);
      if (before.finishedAt !== undefined)
        throw new Error(`The rollout in ${name} has ended already`);
      const finishedAt = this.#clock.now();
      const root = mapSteps(before.root, step =>
        isDeploy(step) && written.includes(step.workload ?? '')
          ? { ...step, startedAt: finishedAt, writtenAt: finishedAt }
          : step,
      );
      const after = withRoot(before, { ...root, state, finishedAt });
      const release = await store.releases.get('shop', after.release);
      await recordChange(store, before, after, release.snapshot);
      await this.#promoter.afterRollout(store, app, release, after);
    });
  }

  /** For the API's own functions. */
  get services() {
    const { store } = this;
    const traceUrl = () => undefined;
    const clusters: any = {
      podFacts: () => ({ read: async () => this.podFacts() }),
    };
    return {
      store,
      pipelines: this.#pipelines,
      clusters,
      clock: this.#clock,
      traceUrl,
    };
  }

  async app() {
    return (await this.store.apps.find('shop'))!;
  }

  async status() {
    return readStatus(this.services, await this.app());
  }

  async stage(name: string) {
    return (await this.status()).stages.find(each => each.name === name)!;
  }

  /** The release of the stage's newest rollout. */
  async in(name: string) {
    return (await this.stage(name)).rollout?.release;
  }

  /** Of the newest release, by workload. */
  async images() {
    const { workloads } = (await this.status()).release!;
    return Object.fromEntries(
      workloads.map(({ name, image }) => [name, image]),
    );
  }

  async problems() {
    return (await this.status()).source.problems.map(
      ({ message, fix }) => `${message} ${fix}`,
    );
  }

  #read(commit = TestApp.HEAD) {
    const files = Object.entries(this.files).flatMap(([path, content]) =>
      content
        ? {
            path,
            content: Buffer.from(
              [content]
                .flat()
                .map(document => stringify(document))
                .join('---\n'),
            ),
          }
        : [],
    );
    return {
      ...parseSource(files, { app: 'shop' }),
      commit,
      digest: digest(this.files),
      withRepo: (async work => ({
        value: await work({
          folder: '.throughline',
          tree: treeOfFiles(Object.entries(this.repo)),
        }),
      })) as WithRepo,
    };
  }
}
