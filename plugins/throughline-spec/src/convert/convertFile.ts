import type { Problem } from '@throughline/backstage-plugin-common';
import type { SourceFile } from '../documents/files';
import { openFile } from '../documents/openFile';
import { arrangeProblems, hasError } from '../documents/problems';
import type { SourceDocument } from '../documents/SourceDocument';
import { CONFIG_PATH, readApplication } from '../fiaas/application';
import {
  flagsOf,
  isClusterConfig,
  noteUnmatchedFlags,
  readClusterConfig,
} from '../fiaas/clusterConfig';
import { FLAGS, HOOK_FLAG } from '../fiaas/flags';
import { isApplication } from '../fiaas/parseApplication';
import type { AppSpec } from '../formats/appSpec';
import { toInteger } from '../formats/fields';
import { OBJECT_KEYS } from '../formats/objectMetadata';
import { isV2, pathInV2 } from '../formats/specV2';
import { error, warning, type Path } from '../lint/finding';
import { checkSettings } from '../source/checkSettings';
import { readSpec } from '../source/readSpec';
import { mergeByKey, isMap } from '../values/maps';
import { decode } from '../yaml/decode';
import { rewrite, type Conversion } from './rewrite';

export interface ConvertedFile {
  /** YAML. Absent if any problem is an error. */
  text?: string;
  /** The warnings say what has no counterpart. */
  problems: Problem[];
}

/** Rewrites a version 2 spec, a FIAAS Application or a `cluster_config.yaml`. The file's other documents stay. */
export function convertFile(file: SourceFile): ConvertedFile {
  const problems: Problem[] = [];
  const documents = openFile(file, problems);
  const [found, second] = documents.flatMap(document => {
    const convert = converterFor(document.value);
    return convert ? [{ document, convert }] : [];
  });
  second?.document.add(
    error(
      [],
      `the file already has something to convert, at ${found.document.place}`,
      'Give each its own file.',
    ),
  );
  const conversion = found?.convert(found.document);

  const current = documents.find(
    ({ value }) => isMap(value) && toInteger(value.version) === 3,
  );
  if (!found && current)
    current.add(
      warning(
        ['version'],
        'the spec is already version 3, so it is unchanged',
        'Use it as it is.',
      ),
    );
  else if (!found && problems.length === 0)
    problems.push({
      severity: 'error',
      file: file.path,
      message: 'there is nothing here to convert',
      fix: "Name a spec with version: 2, one FIAAS Application, the daemon's cluster_config.yaml, or Keptn's documents.",
    });
  // Notes on a result that is not given would only hide the errors.
  if (hasError(problems))
    return {
      problems: arrangeProblems(
        problems.filter(({ severity }) => severity === 'error'),
      ),
    };
  const text = decode(file.content);
  return {
    text: conversion
      ? rewrite(text, new Map([[found.document.offset, [conversion]]]))
      : text,
    problems: arrangeProblems(problems),
  };
}

function converterFor(
  value: unknown,
): ((document: SourceDocument) => Conversion) | undefined {
  if (isApplication(value)) return convertApplication;
  if (isMap(value) && !value.apiVersion && isV2(value)) return convertV2;
  return isClusterConfig(value) && toInteger((value as AppSpec).version) !== 3
    ? convertClusterConfig
    : undefined;
}

function convertV2(document: SourceDocument): Conversion {
  const reading = readSpec(document, { fromFiaas: true });
  checkSettings(reading, document);
  return { value: reading.spec, origin: reading.place };
}

function convertApplication(document: SourceDocument): Conversion {
  document.reportFaults(true);
  const { app, workload, origin } = readApplication(document);
  const { version, ...settings } = workload?.spec ?? {};
  const { context, image } = workload ?? {};
  const stated = Object.entries(context ?? {}).filter(
    ([, value]) => Object.keys(value).length > 0,
  );
  const spec = {
    version,
    image,
    ...settings,
    ...(stated.length > 0 && { context: Object.fromEntries(stated) }),
  };

  const extras = {
    labels: origin?.additionalLabels ?? {},
    annotations: origin?.additionalAnnotations ?? {},
  };
  const folded = Object.entries(extras).flatMap(([what, maps]) => {
    if (maps.status)
      document.add(
        warning(
          ['spec', `additional_${what}`, 'status'],
          `the ${what} of the status have no counterpart in a spec`,
          'Use context.metadata for what should follow a release.',
        ),
      );
    const perObject = OBJECT_KEYS.map(
      key => [key, { ...maps.global, ...maps[key] }] as const,
    ).filter(([, map]) => Object.keys(map).length > 0);
    return perObject.length > 0 ? [[what, Object.fromEntries(perObject)]] : [];
  });
  if (app)
    document.add(
      warning(
        ['spec', 'application'],
        'a spec holds no name, namespace or deployment id',
        `Save it as ${app}.yaml in the app's source folder. The stage gives the namespace.`,
      ),
    );

  const config = document.at(CONFIG_PATH)?.value;
  const place = (path: Path): Path =>
    isMap(config) && isV2(config)
      ? pathInV2(path, settings as Pick<AppSpec, 'ports'>)
      : path;
  return {
    value: mergeByKey<object>(spec, Object.fromEntries(folded)),
    origin: path =>
      path[0] === 'image'
        ? ['spec', 'image']
        : [...CONFIG_PATH, ...place(path)],
  };
}

function convertClusterConfig(document: SourceDocument): Conversion {
  const { platform, hookUrl } = readClusterConfig(document);
  noteUnmatchedFlags(document);
  return {
    value: {
      throughline: {
        platform: escapeSubstitution(platform),
        ...(hookUrl && { hook: { url: escapeSubstitution(hookUrl) } }),
      },
    },
    origin([, section, ...path]) {
      if (section === 'hook') return [HOOK_FLAG];
      const flag = flagsOf(path).find(name => document.has([name]));
      return flag
        ? [flag, ...path.slice(FLAGS[flag].key.split('.').length)]
        : undefined;
    },
  };
}

/** Backstage would replace `${NAME}` in its config with a variable of its own process. */
function escapeSubstitution(value: unknown): unknown {
  return JSON.parse(JSON.stringify(value), (_, item) =>
    typeof item === 'string' ? item.replace(/\$\{[^{}]*\}/g, '$$$&') : item,
  );
}
