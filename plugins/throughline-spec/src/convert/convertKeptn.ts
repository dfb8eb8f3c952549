import type { Problem } from '@throughline/backstage-plugin-common';
import { classify } from '../documents/classify';
import { isKeptn } from '../documents/classifyKeptn';
import type { SourceFile } from '../documents/files';
import { openFile } from '../documents/openFile';
import { arrangeProblems, hasError } from '../documents/problems';
import { withRole, type FoundDocument } from '../documents/roles';
import type { SourceDocument } from '../documents/SourceDocument';
import { isAlpha } from '../keptn/versions';
import { warning } from '../lint/finding';
import { decode } from '../yaml/decode';
import type { ConvertedFile } from './convertFile';
import { convertAnnotations, selectedKeys } from './keptnAnnotations';
import { KeptnConverter } from './KeptnConverter';
import { chooseNames, renameInLists } from './keptnNames';
import { splitKeptnApp } from './keptnV1';
import {
  commentsAt,
  joinDocuments,
  rewrite,
  type Replacement,
} from './rewrite';

export interface KeptnConversionOptions {
  /** With `keptn-v1`, only a KeptnApp of an alpha version changes, into Keptn's own pair. */
  to?: 'throughline' | 'keptn-v1';
  /** Files that may hold what the others refer to. They are not converted. */
  neighbours?: SourceFile[];
}

interface Input {
  documents: SourceDocument[];
  found: FoundDocument[];
  neighbours: SourceDocument[];
  texts: Map<string, string>;
}

type Replacements = Map<SourceDocument, Replacement>;

/** Rewrites Keptn's documents and annotations in the files, as one YAML stream. Undefined if they have none. */
export function convertKeptn(
  files: SourceFile[],
  { to = 'throughline', neighbours = [] }: KeptnConversionOptions = {},
): ConvertedFile | undefined {
  const problems: Problem[] = [];
  const documents = files.flatMap(file => openFile(file, problems));
  const unreadable = problems.length > 0;
  const aside: Problem[] = [];
  const input: Input = {
    documents,
    found: documents.flatMap(document => findRole(document, true)),
    neighbours: neighbours.flatMap(file => openFile(file, aside)),
    texts: new Map(
      [...neighbours, ...files].map(({ path, content }) => [
        path,
        decode(content),
      ]),
    ),
  };
  const replacements =
    to === 'keptn-v1' ? toKeptnV1(input) : toOurs(input, problems);
  const isOurBusiness = unreadable
    ? files.some(({ content }) => /keptn/i.test(decode(content)))
    : hasError(problems);
  if (replacements.size === 0 && !isOurBusiness) return undefined;
  // Notes on a result that is not given would only hide the errors.
  if (hasError(problems))
    return {
      problems: arrangeProblems(
        problems.filter(({ severity }) => severity === 'error'),
      ),
    };

  // A spec is named by its file, so it cannot join a stream of several.
  for (const spec of files.length > 1 ? withRole(input.found, 'spec') : []) {
    replacements.set(spec, []);
    spec.add(
      warning(
        [],
        "a workload's spec is left out of the result",
        'Keep it in its own file.',
      ),
    );
  }
  const parts = files.map(({ path, content }) => {
    const own = [...replacements].filter(
      ([document]) => document.file === path,
    );
    return rewrite(
      decode(content),
      new Map(
        own.map(([document, replacement]) => [document.offset, replacement]),
      ),
    );
  });
  return { text: joinDocuments(parts), problems: arrangeProblems(problems) };
}

function findRole(document: SourceDocument, report: boolean): FoundDocument[] {
  const [apiVersion, kind] = ['apiVersion', 'kind'].map(key =>
    String(document.at([key])?.value ?? ''),
  );
  const classification = classify(document.value, 'versioned');
  const isOurBusiness = report && isKeptn(apiVersion, kind);
  if (classification.role === 'ignored' || classification.role === 'refused') {
    if (isOurBusiness && classification.finding)
      document.add(classification.finding);
    return [];
  }
  if (isOurBusiness) document.reportFaults(false);
  return [{ role: classification.role, document }];
}

function toKeptnV1({ found, neighbours }: Input): Replacements {
  const nearby = neighbours.flatMap(document => findRole(document, false));
  const contexts = withRole([...found, ...nearby], 'KeptnAppContext');
  return new Map(
    withRole(found, 'KeptnApp')
      .filter(isAlpha)
      .map(document => [document, splitKeptnApp(document, contexts)]),
  );
}

function toOurs(
  { documents, found, neighbours, texts }: Input,
  problems: Problem[],
): Replacements {
  // What the files define themselves hides a neighbour's document of that name.
  const id = ({ role, document }: FoundDocument): string =>
    `${role}/${document.at(['metadata', 'name'])?.value}`;
  const defined = new Set(found.map(id));
  const nearby = neighbours
    .flatMap(document => findRole(document, false))
    .filter(other => !defined.has(id(other)));
  const rename = chooseNames([...found, ...nearby]);
  const converter = new KeptnConverter(
    [...found, ...nearby],
    rename,
    ({ file, offset }) => commentsAt(texts.get(file) ?? '', offset),
  );

  const replacements: Replacements = new Map();
  for (const entry of found) {
    const conversions = converter.convert(entry);
    if (conversions) replacements.set(entry.document, conversions);
  }
  for (const document of withRole(
    found,
    'KeptnMetric',
    'KeptnMetricsProvider',
    'KeptnEvaluationProvider',
  )) {
    const absorbed = converter.absorbed.has(document);
    replacements.set(document, absorbed ? [] : () => {});
    if (absorbed) continue;
    const fix =
      'Convert it together with the KeptnEvaluationDefinition that uses it, or remove it.';
    document.add(
      warning(
        ['kind'],
        'no evaluation here uses this, so it is unchanged',
        fix,
      ),
    );
  }
  for (const { document } of nearby.filter(other =>
    converter.absorbed.has(other.document),
  ))
    problems.push(
      ...document.findings.map(({ severity, message, fix }) => ({
        severity,
        message,
        fix,
        file: document.file,
      })),
    );

  const selected = new Set(
    [...documents, ...neighbours].flatMap(({ value }) => selectedKeys(value)),
  );
  for (const document of documents) {
    const change = convertAnnotations(document, selected, rename);
    if (change) replacements.set(document, change);
  }
  if (replacements.size > 0)
    for (const document of withRole(
      found,
      'spec',
      'AppContext',
      'Task',
      'Evaluation',
    ))
      replacements.set(document, target => renameInLists(target, rename));
  return replacements;
}
