import { mockServices } from '@backstage/backend-test-utils';
import { ConfigReader } from '@backstage/config';
import { ScmIntegrations } from '@backstage/integration';
import { settingsOf } from '../../../__testUtils__/pipelinesOf';
import { spec, stage, TestApp } from '../../../__testUtils__/TestApp';
import { Changes } from '../../../engine/changes/Changes';
import { requestPromotion } from '../../../engine/promotion/promote';
import { rollBack } from '../../../engine/promotion/rollBack';
import { ReportedGitHub } from '../../../gitHosts/__testUtils__/ReportedGitHub';
import { ReportedGitLab } from '../../../gitHosts/__testUtils__/ReportedGitLab';
import { GitHosts } from '../../../gitHosts/GitHosts';
import { repoKey } from '../../../model/repoKey';
import { Courier } from '../../telemetry/outbox/Courier';
import { createGitReports } from '../createGitReports';
import { ReportUpkeep } from '../ReportUpkeep';
import { StageReporter } from '../StageReporter';

export const by = 'user:default/ada';
export const PORTAL = 'https://portal.example.com';

const stops: Array<() => unknown> = [];
afterEach(async () => {
  for (const stop of stops.splice(0).reverse()) await stop();
});

export const onGitHub = (...rest: Options) =>
  reportedShop(new ReportedGitHub(), 'tree', ...rest);
export function onGitHubAsStranger(...rest: Options) {
  const host = new ReportedGitHub();
  const integrations = host.integrations.bind(host);
  host.integrations = () => integrations({});
  return reportedShop(host, 'tree', ...rest);
}
export const onGitLab = (...rest: Options) =>
  reportedShop(new ReportedGitLab(), '-/tree', ...rest);

type Options = [
  gitReports: object | ((hostUrl: string) => object),
  stages?: object[],
];

/** `TestApp`, with its source on a stand-in for a Git host, the real outbox, two replicas that send, and a clock that a test moves. */
async function reportedShop<H extends ReportedGitHub | ReportedGitLab>(
  host: H,
  tree: string,
  ...[given, stages = [stage('prod')]]: Options
) {
  await host.start();
  let time = Date.UTC(2026, 0, 1);
  const clock = { now: () => time };
  host.now = clock.now;
  const repo = `${host.url}/${host.path}`;
  const gitReports = typeof given === 'function' ? given(host.url) : given;
  const throughline = { allowedSources: [host.url], gitReports };
  const shop = await TestApp.create({ default: { stages } }, throughline);
  const { store } = shop;
  const app = await shop.app();
  const source = `url:${repo}/${tree}/main/.throughline`;
  await store.apps.update(app, { entity: { ...app.entity, source } });

  const logger = mockServices.logger.mock();
  const settings = settingsOf(throughline);
  const gitHosts = new GitHosts(
    ScmIntegrations.fromConfig(
      new ConfigReader({ integrations: host.integrations() }),
    ),
    clock,
  );
  const base = { store, gitHosts, settings, clock, logger };
  const services = {
    ...base,
    pipelines: shop.services.pipelines,
    changes: new Changes(base),
    links: { portalUrl: PORTAL },
  };
  // A replica has listeners of its own, which hear only of its own transactions.
  const deaf = Object.assign(Object.create(store), {
    onRolloutChange() {},
    onWaitForPerson() {},
    onChange() {},
  });
  const dropped: string[] = [];
  const couriers = [store, deaf]
    .flatMap(each => createGitReports({ ...services, store: each }))
    .map(
      channel =>
        new Courier(Object.assign(channel, { batchSize: 2 }), {
          ...clock,
          outbox: store.outbox,
          leaseMs: 20_000,
          logger,
          givesWay: () => false,
          dropped: (_, __, why) => dropped.push(why),
        }),
    );
  const upkeep = new ReportUpkeep(new StageReporter(services), services);
  stops.push(
    () => host.stop(),
    () => Promise.all(couriers.map(courier => courier.stop())),
  );

  let pushes = 0;
  let released = '';
  const pass = async (ms: number) => {
    time += ms;
    await Promise.all(couriers.map(courier => courier.run()));
  };
  return {
    shop,
    store,
    host,
    repo,
    services,
    dropped,
    pass,
    warnings: () => logger.warn.mock.calls.map(([message]) => message),
    /** Sends all that is not waiting for the host. */
    async send() {
      await upkeep.look();
      for (let round = 0; round < 6; round++) await pass(1_000);
    },
    /** Commits a new image, as the merge of a pull request if it is given one, and cuts a release. */
    async push(pullRequest?: number, files: object = {}) {
      const sha = host.commit('main');
      Object.assign(TestApp, { HEAD: sha });
      await shop.push({ 'api.yaml': spec(`api:${++pushes}`), ...files });
      const author = { name: 'Ada' };
      const common = { url: repo, author };
      await store.commitRanges.put('shop', (await shop.status()).release!.id, {
        repo: repoKey(repo),
        base: released,
        head: sha,
        removed: [],
        added: [
          {
            ...common,
            sha,
            subject: 'A change',
            authoredAt: 0,
            pullRequest: pullRequest
              ? { ...common, number: pullRequest, title: '', mergeCommit: sha }
              : undefined,
          },
        ],
      });
      return (released = sha);
    },
    promote: (name: string, release?: number) =>
      shop.decide(context => requestPromotion(context, name, { by, release })),
    rollBack: (name: string, release?: number) =>
      shop.decide(context => rollBack(context, name, { by, release })),
  };
}
