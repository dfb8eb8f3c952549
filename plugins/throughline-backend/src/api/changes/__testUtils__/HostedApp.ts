import { mockServices } from '@backstage/backend-test-utils';
import { ConfigReader } from '@backstage/config';
import { ScmIntegrations } from '@backstage/integration';
import { StepDelay } from '@throughline/backstage-plugin-node';
import { settingsOf } from '../../../__testUtils__/pipelinesOf';
import { spec, stage, TestApp } from '../../../__testUtils__/TestApp';
import { Changes } from '../../../engine/changes/Changes';
import { CommitReader } from '../../../engine/changes/CommitReader';
import { requestPromotion } from '../../../engine/promotion/promote';
import { rollBack } from '../../../engine/promotion/rollBack';
import { approve } from '../../../engine/promotion/verdicts';
import { GitHosts } from '../../../gitHosts/GitHosts';
import type { World } from '../../../gitHosts/history/__testUtils__/worlds';
import { userAliases } from '../../Approvers';
import { changesOperations } from '../changesOperations';
import { readAuthorsAhead } from '../readAuthorsAhead';

/** `TestApp` with its commits on a Git host, and the real readers of those. */
export class HostedApp {
  /** While it is set, no call reaches the host. */
  isCutOff = false;
  readonly changes: Changes;
  readonly logger = mockServices.logger.mock();
  readonly #reader: CommitReader;
  #images = 0;
  #ahead = 0;

  static async create(world: World, prod: object = {}) {
    const settings = {
      allowedSources: [world.folderUrl],
      tickets: [{ pattern: 'SHOP-\\d+', url: 'https://t.example/{{ id }}' }],
    };
    const stages = [
      stage('dev'),
      stage('prod', { after: ['dev'], promotion: 'manual', ...prod }),
    ];
    const test = await TestApp.create({ default: { stages } }, settings);
    const app = await test.app();
    await test.store.apps.update(app, {
      entity: { ...app.entity, source: `url:${world.folderUrl}` },
    });
    return new HostedApp(test, world, settings);
  }

  private constructor(
    readonly test: TestApp,
    { integrations }: World,
    settings: object,
  ) {
    const { store } = test;
    const hosts = new GitHosts(
      ScmIntegrations.fromConfig(new ConfigReader({ integrations } as never)),
    );
    const down = () => Promise.reject(new StepDelay('the host is down'));
    const unreachable = {
      history: new Proxy({}, { get: () => down }),
      findCommit: down,
      contains: down,
    };
    const gitHosts: any = {
      integrations: hosts.integrations,
      repo: (url: string) =>
        Object.assign(hosts.repo(url), this.isCutOff && unreachable),
    };
    const clock = { now: () => test.services.clock.now() + this.#ahead };
    const services = { store, gitHosts, clock, logger: this.logger };
    this.changes = new Changes({ ...services, settings: settingsOf(settings) });
    this.#reader = new CommitReader({ ...services, changes: this.changes });
  }

  get services() {
    return { ...this.test.services, changes: this.changes };
  }

  /** Releases a new image with the source's branch at that commit, and lets it pass dev. */
  async release(commit: string, more: object = {}) {
    jest.replaceProperty(TestApp, 'HEAD', commit);
    this.test.files['shop.yaml'] ??= spec('shop:0');
    const images = { shop: `shop:${++this.#images}` };
    const { release } = await this.test.release({ images, ...more });
    await this.test.finish('dev');
    return release.id;
  }

  /** What the background does in the next hour. */
  async readInBackground() {
    this.#ahead += 3_600_000;
    for (let ticks = 0; ticks < 5; ticks++) {
      await this.#reader.tick();
      await this.#reader.idle();
    }
    await this.test.admitDue();
  }

  ask(release: number) {
    return this.test.decide(context =>
      requestPromotion(context, 'prod', { release, by: 'ci' }),
    );
  }

  async promote(release: number) {
    await this.ask(release);
    await this.test.finish('prod');
  }

  async rollBack() {
    await this.test.decide(context => rollBack(context, 'prod', { by: 'ci' }));
    await this.test.finish('prod');
  }

  async approve(name: string, release: number) {
    const user: any = {
      metadata: { name },
      spec: { profile: { email: `${name}@example.com` } },
    };
    await readAuthorsAhead(
      this.services,
      { app: 'shop', stage: 'prod' },
      release,
    );
    return this.test.decide(context =>
      approve(context, 'prod', {
        release,
        by: `user:default/${name}`,
        memberOf: ['group:default/payments'],
        aliases: userAliases(user),
      }),
    );
  }

  list(query: object) {
    return this.#call('getChanges', query);
  }

  where(q: string) {
    return this.#call('findCommit', { q });
  }

  whereInFleet(q: string, mayRead = true) {
    const { findCommitInFleet }: any = changesOperations(this.services);
    const visible = async () =>
      this.test.store.fleet
        .listing()
        .where(mayRead ? { allOf: [] } : { anyOf: [] });
    return findCommitInFleet.list({ query: { q }, visible });
  }

  async #call(operation: string, query: object) {
    const operations: any = changesOperations(this.services);
    return operations[operation].handle({ app: await this.test.app(), query });
  }
}
