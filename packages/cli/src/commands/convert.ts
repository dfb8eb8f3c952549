import {
  convertFile,
  convertKeptn,
  type ConvertedFile,
  type KeptnConversionOptions,
} from '@throughline/backstage-plugin-spec';
import { Option, type Command } from 'commander';
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { readFile, readFolder, readNeighbours } from '../readSource';
import { linesOf, problemLines, type Screen } from '../Screen';
import { Refusal } from '../Terminal';

type Flags = Pick<KeptnConversionOptions, 'to'>;

export function addConvert(program: Command, terminal: Screen): void {
  program
    .command('convert')
    .description(
      "print Keptn's documents, a version 2 spec, a FIAAS Application or FIAAS's cluster_config.yaml in our format, offline",
    )
    .argument(
      '<path>',
      "a file, or a folder with Keptn's documents, a fiaas.yml or a paas.yml",
    )
    .addOption(
      new Option(
        '--to <format>',
        "keptn-v1 splits a v1alpha3 KeptnApp into Keptn's own pair",
      )
        .choices(['throughline', 'keptn-v1'])
        .default('throughline'),
    )
    .action((path: string, flags: Flags) => {
      const { text, problems } = convert(path, flags);
      for (const problem of problems) terminal.err(problemLines(problem));
      if (text === undefined) throw new Refusal('Nothing was converted.');
      terminal.out(linesOf(text.replace(/\r?\n$/, '')));
    });
}

function convert(path: string, { to }: Flags): ConvertedFile {
  const isFolder = existsSync(path) && statSync(path).isDirectory();
  const keptn = (): ConvertedFile | undefined =>
    isFolder
      ? convertKeptn(readFolder(path), { to })
      : convertKeptn([readFile(path)], {
          to,
          neighbours: readNeighbours(path),
        });
  if (to === 'keptn-v1')
    return (
      keptn() ??
      refuse(
        `${path} holds no KeptnApp of v1alpha3, and --to keptn-v1 converts nothing else.`,
      )
    );

  const file = isFolder
    ? ['fiaas.yml', 'paas.yml'].map(name => join(path, name)).find(existsSync)
    : path;
  const fiaas = file === undefined ? undefined : convertFile(readFile(file));
  if (fiaas?.text !== undefined || (fiaas && isFolder)) return fiaas;
  return (
    keptn() ??
    fiaas ??
    refuse(
      `${path} is a folder with no fiaas.yml, no paas.yml and nothing of Keptn's. Name a file in it.`,
    )
  );
}

function refuse(message: string): never {
  throw new Refusal(message);
}
