import {
  isContextOnly,
  subscriptionsOf,
} from '@throughline/backstage-plugin-spec';
import type { Command } from 'commander';
import { statSync } from 'node:fs';
import { lintManifests } from '../manifests/lintManifests';
import {
  withManifestOptions,
  type ManifestFlags,
} from '../manifests/LocalRenderer';
import {
  readPlatform,
  withPlatformOptions,
  type PlatformFlags,
} from '../readPlatform';
import { readShared, sharedOption, type SharedFlags } from '../readShared';
import { readSource } from '../readSource';
import { json, problemLines, type Screen } from '../Screen';
import { Refusal } from '../Terminal';

interface Flags extends PlatformFlags, SharedFlags, ManifestFlags {
  app?: string;
  stage?: string;
  json?: boolean;
}

const count = (n: number, word: string) => `${n} ${word}${n === 1 ? '' : 's'}`;

export function addLint(program: Command, terminal: Screen): void {
  withManifestOptions(withPlatformOptions(program.command('lint')))
    .description(
      'check specs, manifests and context as the backend would, offline',
    )
    .argument('<path>', 'a folder, a file or a FIAAS Application')
    .option(
      '--stage <stage>',
      'the stage that the platform is for, and the only one to render Manifests for',
    )
    .addOption(sharedOption())
    .option(
      '--app <app>',
      "the app's name; default: the context's, or the folder's",
    )
    .option('--json', 'print JSON')
    .action(async (path: string, flags: Flags) => {
      const options = {
        ...flags,
        platform: readPlatform(flags, terminal),
        shared: readShared(flags, terminal),
      };
      const source = readSource(path, options);
      const rendered =
        source.definition?.manifests &&
        (await lintManifests(source, source.definition, options, terminal));
      const { definition } = rendered ?? source;
      const problems = [...source.problems, ...(rendered?.problems ?? [])];
      if (flags.json) terminal.out(json({ problems }));
      else for (const problem of problems) terminal.out(problemLines(problem));

      const errors = problems.filter(
        problem => problem.severity === 'error',
      ).length;
      const warnings = count(problems.length - errors, 'warning');
      if (!definition)
        throw new Refusal(`${count(errors, 'error')}, ${warnings}`);
      if (flags.json) return;
      const { workloads, artifacts, tasks, evaluations } = definition;
      const contents = [
        count(workloads.length, 'workload'),
        ...(artifacts ? [count(artifacts.length, 'artifact')] : []),
        count(tasks.length, 'task'),
        ...(evaluations ? [count(evaluations.length, 'evaluation')] : []),
      ];
      terminal.out(`${contents.join(', ')}: no errors, ${warnings}`);
      const followed = subscriptionsOf(definition).map(({ name }) => name);
      if (followed.length > 0)
        terminal.out(`Follows new tags for: ${followed.join(', ')}`);
      if (rendered?.stages.length)
        terminal.out(
          `Rendered the manifests for: ${rendered.stages.join(', ')}`,
        );
      // One file's specs may be in the next.
      if (isContextOnly(definition) && statSync(path).isDirectory())
        terminal.out(
          'The app has no specs, so it must be discovered: its pipeline must observe what something else deploys.',
        );
    });
}
