import type { Changes } from '../../engine/changes/Changes';
import type { Channel } from '../telemetry/outbox/Channel';
import { HostChannel } from './HostChannel';
import { PassageChannel } from './PassageChannel';
import { ReportSender, type SenderServices } from './ReportSender';
import { ReportUpkeep } from './ReportUpkeep';
import { StageReporter, type ReporterServices } from './StageReporter';

export type GitReportServices = ReporterServices &
  SenderServices & { changes: Changes };

/** Has the store tell Git hosts what the operator has turned on. With nothing on, it listens to nothing. */
export function createGitReports(
  services: GitReportServices,
): Array<Channel<unknown>> {
  const { store, gitHosts, settings, clock } = services;
  const { statuses, deployments, comments } = settings.gitReports;
  if (!statuses && !deployments && !comments) return [];

  const reporter = new StageReporter(services);
  if (statuses || deployments)
    store.onRolloutChange((...change) => reporter.rolloutChanged(...change));
  if (statuses)
    store.onWaitForPerson(({ app, stage }, transaction) =>
      reporter.lineChanged({ app: app.name, stage }, transaction),
    );
  const upkeep = new ReportUpkeep(reporter, services);
  store.onChange(() => upkeep.lookSoon());
  upkeep.lookSoon();

  const sender = new ReportSender(services);
  const { github, gitlab, gitea } = gitHosts.integrations;
  const hosts = [...github.list(), ...gitlab.list(), ...gitea.list()].flatMap(
    // A repo's URL is made from `baseUrl`, whose host may differ from `host`.
    ({ config }) => [
      config.host.toLowerCase(),
      ...('baseUrl' in config && config.baseUrl
        ? [new URL(config.baseUrl).host]
        : []),
    ],
  );
  const channels = [...new Set(hosts)].map(
    host => new HostChannel(host, sender, clock, () => upkeep.stop()),
  );
  if (!comments) return channels;

  const passages = new PassageChannel(services);
  store.onRolloutChange((...change) => passages.rolloutChanged(...change));
  return [passages, ...channels];
}
