import type { Problem } from '@throughline/backstage-plugin-common';
import { z } from 'zod';
import type { SourceFile } from '../documents/files';
import { openSingleDocument } from '../documents/openFile';
import { arrangeProblems, hasError } from '../documents/problems';
import type { SourceDocument } from '../documents/SourceDocument';
import { flag, list, text } from '../formats/fields';
import { error, warning, type Path } from '../lint/finding';
import { withKeyRules } from '../lint/keyRules';
import { readValue } from '../lint/readValue';
import type { ParsedPlatform } from '../platform/parsePlatform';
import { platformLayer, type PlatformLayer } from '../platform/platform';
import { mergeByKey, isMap } from '../values/maps';
import { FLAGS, HOOK_FLAG, UNMATCHED_FLAGS, type Flag } from './flags';

export interface ClusterConfig {
  platform: PlatformLayer;
  hookUrl?: string;
}

// The daemon takes a single value for a flag that can be repeated.
const repeatable = z.union([list(text), text]);
const FIELDS = {
  value: text,
  switch: flag,
  negated: flag,
  list: repeatable,
  pairs: repeatable,
};

const clusterConfig = withKeyRules(
  z
    .strictObject({
      ...Object.fromEntries(
        Object.entries(FLAGS).map(([name, { form }]) => [name, FIELDS[form]]),
      ),
      [HOOK_FLAG]: text,
    } as Record<string, z.ZodType>)
    .partial(),
  // These are known, so that none is taken for the misspelling of another. Their values may be secret, and are not read.
  { unread: Object.keys(UNMATCHED_FLAGS) },
);

export function isClusterConfig(value: unknown): boolean {
  return (
    isMap(value) &&
    !value.apiVersion &&
    Object.keys(value).some(
      key =>
        Object.hasOwn(clusterConfig.shape, key) ||
        (key.includes('-') && Object.hasOwn(UNMATCHED_FLAGS, key)),
    )
  );
}

/** The flags that can set the platform key at `path`, or one around it. */
export function flagsOf(path: Path): string[] {
  return Object.keys(FLAGS).filter(name =>
    `${path.join('.')}.`.startsWith(`${FLAGS[name].key}.`),
  );
}

/** Reads the daemon's `cluster_config.yaml` as a platform in the compatibility mode. */
export function readClusterConfig(document: SourceDocument): ClusterConfig {
  document.reportFaults(true);
  const stated = document.read(clusterConfig, true);
  let platform: PlatformLayer = { compatibility: 'fiaas' };
  for (const [name, { key }] of Object.entries(FLAGS)) {
    if (stated[name] === undefined || stated[name] === '') continue;
    const layer = key
      .split('.')
      .reduceRight(
        (value, step) => ({ [step]: value }),
        translate(name, stated[name], document),
      );
    const { value, findings } = readValue(platformLayer, layer, ['platform']);
    for (const finding of findings)
      document.report({
        ...finding,
        path: [name],
        message: `${name}: ${finding.message}`,
      });
    platform = mergeByKey(platform, value);
  }

  // Of the two ways to name the default provider, only the older one mounts the token.
  const provider = platform.secrets?.providers?.default;
  if (provider && provider.image === stated['secrets-init-container-image'])
    provider.mountToken = true;
  // An init container fetches secrets with the role that the spec names, so a daemon that has one gave any role.
  if (platform.secrets?.providers)
    platform.opened = { annotations: ['iam.amazonaws.com/role'] };
  const hookUrl = stated[HOOK_FLAG];
  return {
    platform,
    ...(typeof hookUrl === 'string' && hookUrl !== '' && { hookUrl }),
  };
}

function translate(
  name: string,
  value: unknown,
  document: SourceDocument,
): unknown {
  const { form, fromPairs = Object.fromEntries }: Flag = FLAGS[name];
  if (form === 'negated') return !value;
  if (form === 'value' || form === 'switch') return value;
  const items = [value].flat().map(String);
  if (form === 'list') return items;
  const pairs = items.flatMap((item, index): [string, string][] => {
    const at = item.indexOf('=');
    if (at > 0) return [[item.slice(0, at), item.slice(at + 1)]];
    document.report(
      error(
        [name, index],
        `${name} has an item that is not a pair`,
        'Write it as NAME=VALUE.',
      ),
    );
    return [];
  });
  return fromPairs(pairs);
}

/** Says which flags do not become platform keys, and what takes their place. */
export function noteUnmatchedFlags(document: SourceDocument): void {
  for (const [name, advice] of Object.entries(UNMATCHED_FLAGS))
    if (document.has([name]))
      document.add({
        ...warning(
          [name],
          `${name} has no counterpart in throughline.platform`,
          advice,
        ),
        atKey: true,
      });
}

/** Reads a `cluster_config.yaml` as it is. */
export function parseClusterConfig(file: SourceFile): ParsedPlatform {
  const problems: Problem[] = [];
  const document = openSingleDocument(file, problems);
  if (document && isMap(document.value) && document.value.apiVersion)
    document.add(
      error(
        [],
        'this is a Kubernetes object, and not the flags of the daemon',
        'Give the content of its cluster_config.yaml.',
      ),
    );
  const platform: PlatformLayer =
    document && !hasError(problems)
      ? readClusterConfig(document).platform
      : { compatibility: 'fiaas' };
  return {
    ...(!hasError(problems) && { platform }),
    problems: arrangeProblems(problems),
  };
}
