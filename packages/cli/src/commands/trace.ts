import type { Command } from 'commander';
import { parseReleaseId } from '../arguments';
import { Backend } from '../Backend';
import { findStage } from '../findStage';
import { json, paragraphs, type Screen } from '../Screen';
import { Refusal } from '../Terminal';
import { describeJourney } from '../trace/describeJourney';
import { describeOrigins } from '../trace/describeOrigins';
import { describeTrace } from '../trace/describeTrace';

export function addTrace(program: Command, terminal: Screen): void {
  program
    .command('trace')
    .description(
      "show a stage's newest trace, with its commits and where the same versions were in the stages before",
    )
    .argument('<app>')
    .argument('<stage>')
    .option(
      '--release <id>',
      "that release's rollout in the stage, not the newest",
      parseReleaseId,
    )
    .option('--json', 'print JSON')
    .action(
      async (
        app: string,
        stage: string,
        flags: { release?: number; json?: boolean },
      ) => {
        const backend = new Backend(terminal);
        const { release } = flags;
        const status = await backend.call((client, options) =>
          client.getStatus(app, options),
        );
        const { stages } =
          release === undefined
            ? status
            : await backend.call((client, options) =>
                client.getRelease(app, release, options),
              );
        const { rollout } = findStage<{
          name: string;
          rollout: { id: string; release: number } | null;
        }>(stages, stage);
        if (!rollout)
          throw new Refusal(
            `${release ? `Release ${release} of ${app}` : app} has no rollout in ${stage} yet, and so no trace.`,
          );
        const lineage = await backend.call((client, options) =>
          client.getTrace(app, rollout.id, options),
        );
        terminal.out(
          flags.json
            ? json(lineage)
            : paragraphs([
                await describeOrigins(terminal, app, rollout),
                describeJourney(lineage, status.stages),
                ...lineage.rollouts.map(trace => describeTrace(trace, lineage)),
              ]),
        );
      },
    );
}
