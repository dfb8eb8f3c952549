import type { DoctorReport } from '@throughline/backstage-plugin-common';
import type { Command } from 'commander';
import { Backend } from '../Backend';
import { json, paragraphs, table, type Screen } from '../Screen';
import { Refusal } from '../Terminal';
import { VERSION } from '../version';

export function addDoctor(program: Command, terminal: Screen): void {
  program
    .command('doctor')
    .description(
      "examine the backend's settings, clusters, rights, sources and collector",
    )
    .option('--json', 'print JSON')
    .action(async (flags: { json?: boolean }) => {
      const report = await new Backend(terminal).call((client, options) =>
        client.getDoctorReport(options),
      );
      terminal.out(flags.json ? json(report) : describe(report));
      const errors = report.findings.filter(
        ({ status }) => status === 'error',
      ).length;
      if (errors > 0)
        throw new Refusal(
          errors === 1 ? 'There is 1 error.' : `There are ${errors} errors.`,
        );
    });
}

function describe({ version, findings }: DoctorReport): string[] {
  const rows = findings.flatMap(({ status, area, message, fix }, index) => {
    const row = [status, area, message];
    // Many missing rights have one fix.
    return !fix || fix === findings[index + 1]?.fix
      ? [row]
      : [row, ['', '', `Fix: ${fix}`]];
  });
  return paragraphs([`Backend ${version}, command ${VERSION}`, table(rows)]);
}
