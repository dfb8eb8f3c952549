import type { Command } from 'commander';
import { parseReleaseId, timeoutOption } from '../arguments';
import { Backend } from '../Backend';
import { linesOf, type Screen } from '../Screen';
import { assertSucceeded, watchRollout } from '../wait';
import { CallersCluster } from '../adoption/CallersCluster';
import { recordConsent, releaseLeftovers, survey } from '../adoption/survey';

interface Flags {
  dryRun?: boolean;
  release?: number;
  kubeconfig?: string;
  context?: string;
  timeout: number;
}

export function addAdopt(program: Command, terminal: Screen): void {
  program
    .command('adopt')
    .description(
      'take over objects that already run, with your own cluster rights as the consent',
    )
    .argument('<app>')
    .argument('<stage>')
    .option('--dry-run', 'only show what would change')
    .option(
      '--release <id>',
      'default: the one that a promotion would take',
      parseReleaseId,
    )
    .option('--kubeconfig <file>', "default: kubectl's")
    .option('--context <context>', "default: the kubeconfig's current one")
    .addOption(timeoutOption('how long to wait for the rollout'))
    .action((app: string, stage: string, flags: Flags) =>
      adopt(app, stage, flags, terminal),
    );
}

async function adopt(
  app: string,
  stage: string,
  flags: Flags,
  terminal: Screen,
): Promise<void> {
  const adoption = await new Backend(terminal).call((client, options) =>
    client.getAdoption(app, stage, { release: flags.release }, options),
  );
  const { release, namespace } = adoption;
  const cluster = await CallersCluster.connect({ ...flags, namespace });
  const found = await survey(cluster, adoption);
  for (const entry of found.report) terminal.out(linesOf(entry));
  if (found.foreign.length === 0 && found.leftovers.length === 0) {
    terminal.out(
      `There is nothing to adopt in ${namespace}. To deploy release ${release}, run: throughline promote ${app} ${stage}`,
    );
    return;
  }
  if (flags.dryRun) {
    terminal.out('This was a dry run: nothing was changed.');
    return;
  }

  await recordConsent(cluster, found.foreign, `${app}:${stage}`);
  await releaseLeftovers(cluster, found.leftovers);
  const until = Date.now() + flags.timeout;
  const backend = new Backend(terminal, until);
  let { rollout } = await backend.call((client, options) =>
    client.promote(app, stage, { release }, options),
  );
  // It ran here before these objects did, or without a service account that now consents.
  if (rollout.state === 'Succeeded')
    ({ rollout } = await new Backend(terminal).call((client, options) =>
      client.redeploy(app, stage, options),
    ));
  assertSucceeded(
    await watchRollout(backend, terminal, until, {
      app,
      id: rollout.id,
      label: stage,
    }),
    release,
    stage,
  );
  terminal.out(
    `Adopted ${found.foreign.map(({ kind, metadata }) => `${kind} ${metadata?.name}`).join(', ') || 'nothing more'} in ${namespace}`,
  );
}
