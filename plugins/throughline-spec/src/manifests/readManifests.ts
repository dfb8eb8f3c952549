import type {
  ArtifactDefinition,
  ManifestsDefinition,
  ManifestsOverride,
} from '../definition';
import type { SourceDocument } from '../documents/SourceDocument';
import {
  LONGEST_RELEASE_NAME,
  manifestsDocument,
  SOURCE_KEYS,
} from '../formats/manifests';
import { MANIFESTS_LIMITS } from '../limits';
import { error, formatPath, quote, warning, type Path } from '../lint/finding';
import { didYouMean, listNames, suggestOrComplete } from '../lint/suggest';
import { sortedByName } from '../values/names';
import { joinPaths, pathFrom, STAGE_PLACEHOLDER } from '../values/paths';
import { stated } from '../values/stated';
import { readFollowedChartOf, type WrittenSource } from './followedChart';
import { helmValue } from './helmValue';
import { isRemoteChart, mergeSources } from './sourceFor';

/** What a Manifests is checked against. What is not known is not checked. */
export interface ManifestsOptions {
  stages?: string[];
  formerStages?: string[];
  /** The source folder's path in the repo. */
  folder?: string;
  /** The names of the Artifact documents. */
  artifacts?: string[];
}

export function readManifests(
  documents: SourceDocument[],
  options: ManifestsOptions,
): { manifests: ManifestsDefinition[]; followed: ArtifactDefinition[] } {
  const { documents: limit } = MANIFESTS_LIMITS;
  const message = `the app has ${documents.length} Manifests, and the limit is ${limit}`;
  documents[limit]?.add(error([], message, 'Split it into several apps.'));

  const places = new Map<string, string>();
  const followed: ArtifactDefinition[] = [];
  const all = sortedByName(
    documents.slice(0, limit).map(document => {
      const { chart, ...manifests } = readOne(document, options);
      if (chart) followed.push(chart);
      const earlier = places.get(manifests.name);
      if (earlier)
        document.report(
          error(
            ['metadata', 'name'],
            `the Manifests ${quote(manifests.name)} is already defined at ${earlier}`,
            'Rename or remove one of them.',
          ),
        );
      else places.set(manifests.name, document.place);
      return manifests;
    }),
  );
  return { manifests: all, followed };
}

function readOne(
  document: SourceDocument,
  options: ManifestsOptions,
): ManifestsDefinition & { chart?: ArtifactDefinition } {
  const { metadata, spec } = document.read(manifestsDocument, false, helmValue);
  const name = metadata?.name ?? '';
  const { stages: written = {}, ...base } = (spec ?? {}) as ManifestsOverride &
    Pick<ManifestsDefinition, 'stages'>;
  const layers = Object.entries(written);
  checkStageNames(Object.keys(written), options, document);

  const read = (layer: ManifestsOverride, at: Path) => {
    checkLayer(layer, at, document);
    return withPathsResolved(layer, at, options.folder, document);
  };
  const source = read(base, ['spec']);
  const stages = Object.fromEntries(
    layers.map(([stage, layer]) => [
      stage,
      read(layer, ['spec', 'stages', stage]),
    ]),
  );
  // What was refused is left out, and would now seem to be missing.
  if (document.errors.length === 0)
    checkComplete(base, written, options.stages, document);

  const hasChart = base.helm ?? layers.some(([, layer]) => layer.helm);
  if (hasChart && name.length > LONGEST_RELEASE_NAME)
    document.add(
      error(
        ['metadata', 'name'],
        `the name of a Helm release may have ${LONGEST_RELEASE_NAME} characters, and this has ${name.length}`,
        'Shorten it.',
      ),
    );
  const chart = readFollowedChartOf(name, base, written, document);
  if (chart && options.artifacts?.includes(name))
    document.add(
      error(
        ['metadata', 'name'],
        `the followed chart's version is recorded as the artifact ${quote(name)}, and an Artifact has that name too`,
        'Rename or remove the Artifact.',
      ),
    );
  return { name, file: document.file, ...stated({ source, stages }), chart };
}

function checkStageNames(
  names: string[],
  { stages, formerStages = [] }: ManifestsOptions,
  document: SourceDocument,
): void {
  if (!stages) return;
  const free = stages.filter(stage => !names.includes(stage));
  for (const name of names.filter(one => !stages.includes(one))) {
    const meant =
      suggestOrComplete(name, free) ?? free.find(one => name.startsWith(one));
    // After a slip, the stage that was meant would get another's values.
    const judge = meant && !formerStages.includes(name) ? error : warning;
    document.add({
      ...judge(
        ['spec', 'stages', name],
        `the pipeline has no stage ${quote(name)}, so its overrides are unused${didYouMean(meant)}`,
        `Remove them, or name one of these: ${listNames(stages)}.`,
      ),
      atKey: true,
    });
  }
}

function checkLayer(
  layer: ManifestsOverride,
  at: Path,
  document: SourceDocument,
): void {
  const [first, second] = SOURCE_KEYS.filter(key => key in layer);
  if (second)
    document.add({
      ...error(
        [...at, second],
        `${formatPath(at)} has both ${first} and ${second}`,
        'Keep one. For the other, add a second Manifests document.',
      ),
      atKey: true,
    });
  if (JSON.stringify(layer.helm?.values ?? {}).match(STAGE_PLACEHOLDER))
    document.add(
      warning(
        [...at, 'helm', 'values'],
        '{{ stage }} is filled in only in paths, so the chart gets this text as it is',
        "Write each stage's value under stages.",
      ),
    );
}

/** From the document's folder to the source folder. */
function withPathsResolved(
  { files, kustomize, helm }: WrittenSource,
  at: Path,
  folder: string | undefined,
  document: SourceDocument,
): ManifestsOverride {
  const resolve = (named: string, ...keys: Path) => {
    const path = pathFrom(document.file, named) || '.';
    if (folder !== undefined && /^\.\.(\/|$)/.test(joinPaths(folder, path)))
      document.add(
        error(
          [...at, ...keys],
          `the path ${quote(named)} leaves the repo`,
          "Correct it. It starts at this file's folder.",
        ),
      );
    return path;
  };
  const resolveAll = (paths: string[], ...keys: Path) =>
    paths.map((path, index) => resolve(path, ...keys, index));
  if (files) return { files: resolveAll(files, 'files') };
  if (kustomize) return { kustomize: resolve(kustomize, 'kustomize') };
  if (!helm) return {};
  const { follow: _follow, ...settings } = helm;
  const { chart, valueFiles } = helm;
  return {
    helm: {
      ...settings,
      ...(chart &&
        !isRemoteChart(helm) && { chart: resolve(chart, 'helm', 'chart') }),
      ...(valueFiles && {
        valueFiles: resolveAll(valueFiles, 'helm', 'valueFiles'),
      }),
    },
  };
}

/** Each stage must end up with one whole source. The document's own need not be whole if no stage is left with it. */
function checkComplete(
  base: ManifestsOverride,
  overrides: Record<string, ManifestsOverride>,
  stages: string[] | undefined,
  document: SourceDocument,
): void {
  const overridden = Object.keys(stated(overrides));
  const left = stages?.filter(stage => !overridden.includes(stage)) ?? [];
  const check = (source: ManifestsOverride, at: Path, whose: string = '') => {
    const fault = explainIncomplete(source);
    if (fault)
      document.add(
        error(
          source.helm ? [...at, 'helm'] : at,
          `${fault.cause}${whose}`,
          fault.fix,
        ),
      );
  };
  if (overridden.length === 0) check(base, ['spec']);
  else if (left.length > 0) check(base, ['spec'], `, for ${listNames(left)}`);
  if (base.files?.length === 0 && overridden.length === 0)
    document.add(
      error(['spec', 'files'], 'files is empty', 'Name a file or a folder.'),
    );
  for (const stage of overridden)
    check(
      mergeSources(base, overrides[stage]),
      ['spec', 'stages', stage],
      `, for ${stage}`,
    );
}

function explainIncomplete({
  files,
  kustomize,
  helm,
}: ManifestsOverride): { cause: string; fix: string } | undefined {
  if (files || kustomize) return undefined;
  if (!helm)
    return {
      cause: 'the Manifests has no source',
      fix: 'Add one of files, kustomize and helm. For a stage that gets nothing, write files: [].',
    };
  const { chart, repo, version } = helm;
  if (!chart)
    return {
      cause: 'helm has no chart',
      fix: 'Add chart: a path, an oci:// address, or a name with repo.',
    };
  if (repo && !/^[a-z\d][-\w.]*$/i.test(chart))
    return {
      cause: `with repo, chart is only a name, and not ${quote(chart)}`,
      fix: "Write the chart's name in that repository, or remove repo.",
    };
  if (isRemoteChart(helm) && !version)
    return {
      cause: 'the remote chart has no version',
      fix: 'Add version, such as 1.4.0.',
    };
  return !isRemoteChart(helm) && version
    ? {
        cause: `the chart ${quote(chart)} has a version but no repo, so it is a path`,
        fix: "Add the repository's URL as repo. For a chart in this repo, remove version.",
      }
    : undefined;
}
