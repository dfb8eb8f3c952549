import type { JsonObject } from '@backstage/types';
import { checkLists, type KnownChecks } from '../checks/lists';
import { withContextDefaults } from '../context/appContext';
import type { WorkloadDefinition } from '../definition';
import { checkPlacements } from '../delivery/checkPlacements';
import {
  readNamedWorkload,
  readPlacement,
  type ArtifactReading,
} from '../delivery/readDelivery';
import { readFollows } from '../delivery/readFollows';
import { workloadOfFile } from '../documents/files';
import type { SourceDocument } from '../documents/SourceDocument';
import type { Settings } from '../formats/appSpec';
import { SOURCE_LIMITS } from '../limits';
import { error, quote, warning } from '../lint/finding';
import { didYouMean, listNames, suggestOrComplete } from '../lint/suggest';
import { LONGEST_CRON_JOB_NAME } from '../render/cronJob';
import { blockedServiceName } from '../render/service';
import { compareText, explainInvalidName, toName } from '../values/names';
import { Attachments } from './Attachments';
import { checkPlatforms, type Target } from './checkPlatforms';
import { checkSettings } from './checkSettings';
import { readSpec } from './readSpec';

/** What a spec can refer to. A list is undefined when it is not known, and is then not checked. */
export interface WorkloadOptions {
  app: string;
  checks?: KnownChecks;
  stages?: string[];
  /** Each stage with its platform. */
  targets?: Target[];
  /** What the AppContext says, for specs that do not. */
  compatibility?: Settings['compatibility'];
  /** The spec is the config of a FIAAS Application, which the app names. */
  inApplication?: boolean;
  /** The Workload documents. */
  named?: SourceDocument[];
  /** The Workload documents then add to workloads of the app's own manifests. */
  hasManifests?: boolean;
  artifacts?: ArtifactReading[];
  /** Absent where the spec is in no repo. */
  attachments?: Attachments;
}

interface Reading {
  workload: WorkloadDefinition;
  document: SourceDocument;
  /** The names of its objects that are not simply the workload's. */
  derivedNames: string[];
}

export function readWorkloads(
  specs: SourceDocument[],
  options: WorkloadOptions,
): WorkloadDefinition[] {
  const { named = [], artifacts = [], checks, hasManifests } = options;
  const documents = [...specs, ...named];
  const { workloads: limit } = SOURCE_LIMITS;
  const message = `the app has ${documents.length} workloads, and the limit is ${limit}`;
  documents[limit]?.add(error([], message, 'Split it into several apps.'));

  const readings = documents.slice(0, limit).map((document, index): Reading =>
    index < specs.length
      ? readWorkload(document, options)
      : {
          workload: readNamedWorkload(document, checks, hasManifests),
          document,
          derivedNames: [],
        },
  );
  readings.forEach(reading => checkNameIsFree(reading, readings));
  checkPlacements(
    hasManifests ? readings.slice(0, specs.length) : readings,
    artifacts,
  );
  return readings
    .map(({ workload }) => workload)
    .sort((a, b) => compareText(a.name, b.name));
}

function readWorkload(
  document: SourceDocument,
  {
    app,
    checks,
    stages,
    targets = [],
    compatibility,
    inApplication,
    attachments = new Attachments([]),
  }: WorkloadOptions,
): Reading {
  const ownName = inApplication ? undefined : workloadOfFile(document.file);
  const name = ownName ?? app;
  const compatible = targets.find(
    ({ platform }) => platform.compatibility === 'fiaas',
  )?.platform;
  const reading = readSpec(document, {
    fromFiaas: ownName === undefined || compatible !== undefined,
    compatibility,
  });
  const { image, follow, origin, set, context = {}, ...spec } = reading.spec;
  const variants = checkSettings(reading, document, compatible);
  checkLists(context, 'workload', document, checks);
  if (stages) checkStageNames(Object.keys(spec.stages ?? {}), stages, document);

  const cause = ownName === undefined ? undefined : explainInvalidName(ownName);
  if (cause) {
    const message = `the file's name makes the workload ${quote(name)}, which is not a valid name: ${cause}`;
    document.add(
      error([], message, `Rename the file to ${toName(name) || 'api'}.yaml.`),
    );
  } else if (
    /^\d/.test(name) &&
    variants.some(({ ports }) => ports.length > 0)
  ) {
    const message = `the workload ${quote(name)} has ports, and the name of a Service cannot start with a digit`;
    document.add(
      error([], message, 'Give the file a name that starts with a letter.'),
    );
  }

  if (
    name.length > LONGEST_CRON_JOB_NAME &&
    variants.some(({ schedule }) => schedule)
  )
    document.add(
      error(
        ['schedule'],
        `the name of a workload with a schedule may have ${LONGEST_CRON_JOB_NAME} characters, and ${quote(name)} has ${name.length}`,
        'Give the file a shorter name.',
      ),
    );

  const attached = attachments.of(document, spec);
  const groups = variants.flatMap(({ routing }) => routing.groups);
  const derivedNames = groups.flatMap(({ suffix }) => [
    blockedServiceName(name),
    ...(suffix ? [name + suffix] : []),
  ]);
  const workload = {
    name,
    file: document.file,
    ...(image && { image }),
    context: withContextDefaults(context),
    spec: spec as JsonObject,
    ...(attached.length > 0 && { attachments: attached }),
    ...(!inApplication && {
      ...readFollows({ image, follow }, document, []),
      ...readPlacement({ origin, set }),
    }),
  };
  if (!explainInvalidName(name) && !explainInvalidName(app))
    checkPlatforms({ app, workload, targets }, reading, document);
  return { workload, document, derivedNames };
}

function checkStageNames(
  stated: string[],
  stages: string[],
  document: SourceDocument,
): void {
  for (const stage of stated.filter(name => !stages.includes(name))) {
    const meant =
      suggestOrComplete(stage, stages) ??
      stages.find(name => stage.startsWith(name));
    const message = `the pipeline has no stage ${quote(stage)}, so its overrides are unused${didYouMean(meant)}`;
    const fix = `Remove them, or name one of these: ${listNames(stages)}.`;
    document.add({ ...warning(['stages', stage], message, fix), atKey: true });
  }
}

function checkNameIsFree(reading: Reading, all: Reading[]): void {
  const { workload, document } = reading;
  const first = all.find(other => other.workload.name === workload.name);
  if (workload.named) {
    if (!first || first === reading || !workload.name) return;
    const message = `the workload ${quote(workload.name)} is already defined at ${first.document.place}`;
    const fix = first.workload.named
      ? 'Rename or remove one of them.'
      : 'Remove this document. A spec can have origin and set itself.';
    document.add(error(['metadata', 'name'], message, fix));
    return;
  }
  if (first && first !== reading) {
    const message = `the workload ${quote(workload.name)} already has a spec, at ${first.document.place}`;
    document.add(
      error(
        [],
        message,
        'Give each workload one spec, in a file that is named for it.',
      ),
    );
  }
  const owner = all.find(other => other.derivedNames.includes(workload.name));
  if (owner) {
    const message = `${quote(workload.name)} is also the name of an object of the workload ${owner.workload.name}`;
    document.add(error([], message, 'Rename this file.'));
  }
}
