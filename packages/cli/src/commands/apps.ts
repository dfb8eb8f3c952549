import type { AppSummary } from '@throughline/backstage-plugin-common';
import type { Command } from 'commander';
import { Backend } from '../Backend';
import { listApps } from '../listApps';
import { json, table, type Screen } from '../Screen';

export function addApps(program: Command, terminal: Screen): void {
  program
    .command('apps')
    .description('list every app that you may read, and what its stages have')
    .option('--discovered', 'only apps that something else deploys')
    .option('--json', 'print JSON')
    .action(async (flags: { discovered?: boolean; json?: boolean }) => {
      const items = (await listApps(new Backend(terminal))).filter(
        app => !flags.discovered || app.discovered,
      );
      if (flags.json) terminal.out(json({ items }));
      else if (items.length === 0)
        terminal.out(
          `There is no ${flags.discovered ? 'discovered ' : ''}app that you may read.`,
        );
      else
        terminal.out(
          table([
            ['APP', 'OWNER', 'ENTITY', 'DISCOVERED', 'STAGES'],
            ...items.map(row),
          ]),
        );
    });
}

function row({
  app,
  owner,
  entityRef,
  entityMissing,
  waitsForCi,
  discovered,
  stages = [],
}: AppSummary): string[] {
  return [
    app,
    owner ?? '-',
    entityMissing ? `${entityRef} (gone)` : (entityRef ?? 'none'),
    discovered ? 'yes' : 'no',
    stages
      .map(({ name, release, state }) => `${name}: ${release} ${state}`)
      .concat(waitsForCi ? 'waiting for CI' : [])
      .join(', ') || '-',
  ];
}
