import {
  parseClusterConfig,
  parsePlatform,
  resolvePlatform,
  type Platform,
} from '@throughline/backstage-plugin-spec';
import type { Command } from 'commander';
import { problemLines, type Screen } from './Screen';
import { readFile } from './sourceFiles';
import { Refusal } from './Terminal';

export interface PlatformFlags {
  platform?: string;
  fiaasConfig?: string;
}

export function withPlatformOptions(command: Command): Command {
  return command
    .option(
      '--platform <file>',
      'a YAML file with the keys of throughline.platform, or an app-config',
    )
    .option(
      '--fiaas-config <file>',
      "FIAAS's cluster_config.yaml; it implies compatibility: fiaas, and --platform overrides it",
    );
}

/** The platform that the flags describe, or undefined if there are none. */
export function readPlatform(
  flags: PlatformFlags,
  terminal: Screen,
): Platform | undefined {
  const sources = [
    { path: flags.fiaasConfig, parse: parseClusterConfig },
    { path: flags.platform, parse: parsePlatform },
  ];
  const layers = sources.flatMap(({ path, parse }) => {
    if (path === undefined) return [];
    const { platform, problems } = parse(readFile(path));
    for (const problem of problems) terminal.err(problemLines(problem));
    if (!platform) throw new Refusal(`${path} cannot be used as the platform.`);
    return [platform];
  });
  return layers.length > 0 ? resolvePlatform(...layers) : undefined;
}
