import {
  convertFile,
  convertKeptn,
  workloadOfFile,
  type ConvertedFile,
  type KeptnConversionOptions,
  type SourceFile,
} from '@throughline/backstage-plugin-spec';
import { Option, type Command } from 'commander';
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { quoteUnprintable } from '../quoteUnprintable';
import { linesOf, problemLines, type Screen } from '../Screen';
import {
  filesIn,
  readFile,
  readFolder,
  readNeighbours,
  sourceFolder,
} from '../sourceFiles';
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
        "keptn-v1 splits a KeptnApp of an alpha version into Keptn's own pair",
      )
        .choices(['throughline', 'keptn-v1'])
        .default('throughline'),
    )
    .action((path: string, flags: Flags) => {
      const { text, problems } = convert(path, flags);
      for (const problem of problems) terminal.err(problemLines(problem));
      if (text === undefined) throw new Refusal('Nothing was converted.');
      terminal.out(linesOf(quoteUnprintable(text).replace(/\r?\n$/, '')));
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
        `${path} holds no KeptnApp of an alpha version, and --to keptn-v1 converts nothing else.`,
      )
    );

  const file = isFolder ? fiaasFileIn(path) : readFile(path);
  const fiaas = file && convertFile(file);
  if (fiaas?.text !== undefined || (fiaas && isFolder)) return fiaas;
  return (
    keptn() ??
    fiaas ??
    refuse(
      `${path} is a folder with no fiaas.yml, no paas.yml and nothing of Keptn's. Name a file in it.`,
    )
  );
}

/** The file that lint takes for FIAAS's. */
function fiaasFileIn(folder: string): SourceFile | undefined {
  const [file, second] =
    [...new Set([folder, sourceFolder(folder)])]
      .map(place =>
        filesIn(place)
          .filter(({ path }) => workloadOfFile(path) === undefined)
          .map(found => ({ ...found, path: join(place, found.path) })),
      )
      .find(files => files.length > 0) ?? [];
  if (second)
    refuse(
      `There are both ${file.path} and ${second.path}. Name the one to convert.`,
    );
  return file;
}

function refuse(message: string): never {
  throw new Refusal(message);
}
