import type { JsonObject } from '@backstage/types';
import { settingsForStage } from '../defaults/overrides';
import { keepsFiaas, resolveSettings } from '../defaults/resolveSettings';
import type { Attachment, WorkloadDefinition } from '../definition';
import { appSpec, type Settings } from '../formats/appSpec';
import {
  asSentences,
  warnIfFiaasAccepted,
  quote,
  type Report,
} from '../lint/finding';
import { readValue } from '../lint/readValue';
import { explainInvalidImage } from '../values/image';
import { isLabelValue } from '../values/labels';
import { explainInvalidName } from '../values/names';
import { pathFrom } from '../values/paths';
import { renderAccount } from './account';
import { renderConfigFiles } from './configFiles';
import { renderCronJob } from './cronJob';
import { renderDeployment } from './deployment';
import { renderRoutes } from './ingress/renderRoutes';
import type { Manifest, Rendering, RenderInput } from './manifest';
import { renderAutoscaler, renderDisruptionBudget } from './scaling';
import { renderService } from './service';

/**
 * A workload's objects in one stage, in the order to write them. Equal input gives equal objects, and none
 * of them names a release, rollout or trace. Throws an error that names the cause and the fix.
 */
export function renderWorkload(input: RenderInput): Manifest[] {
  if (!hasSpec(input.workload)) return [];
  checkInput(input);
  const { workload, stage } = input;
  const manifests = renderSettings(
    input,
    storedSettings(workload, stage),
    throwErrors(workload, stage),
  );
  // Drops undefined fields and shared references, so that a caller can compare and stamp objects freely.
  return JSON.parse(JSON.stringify(manifests));
}

/** Whether a spec describes the workload. If not, manifests do: the app's own, or those that others keep. */
export function hasSpec({ named, manifests }: WorkloadDefinition): boolean {
  return !named && manifests === undefined;
}

/** Lint calls this too, to learn what a platform refuses. */
export function renderSettings(
  input: RenderInput & Pick<Rendering, 'anyNamespace'>,
  stated: Settings,
  report: Report,
): Manifest[] {
  const fiaas = keepsFiaas(stated, input.platform);
  const settings = resolveSettings(stated, report, fiaas);
  const rendering: Rendering = {
    ...input,
    name: input.workload.name,
    settings,
    fiaas,
    report,
  };
  return [
    ...renderAccount(rendering),
    ...renderConfigFiles(rendering),
    settings.schedule
      ? renderCronJob(rendering, settings.schedule)
      : renderDeployment(rendering),
    ...renderService(rendering),
    ...renderRoutes(rendering),
    ...renderAutoscaler(rendering),
    ...renderDisruptionBudget(rendering),
  ];
}

/** Which of `ClusterFacts` the workload's objects depend on. */
export function factsNeeded({ workload, stage, platform }: RenderInput): {
  serviceAccounts: boolean;
  quotas: boolean;
} {
  return {
    serviceAccounts: platform.serviceAccounts?.perWorkload ?? false,
    quotas: keepsFiaas(storedSettings(workload, stage), platform),
  };
}

/** The names of the spec's init containers and sidecars that a task leaves out when it runs as the workload. */
export function containersNotInTasks(
  workload: WorkloadDefinition,
  stage: string,
): string[] {
  if (!hasSpec(workload)) return [];
  return resolveSettings(
    storedSettings(workload, stage),
    () => undefined,
    false,
  )
    .containers.filter(({ inTasks }) => !inTasks)
    .map(({ name }) => name);
}

/** The config files that the workload has in a stage. */
export function configFilesIn(
  workload: WorkloadDefinition,
  stage: string,
): Attachment[] {
  if (!workload.attachments) return [];
  const { config_files: named = [] } = storedSettings(workload, stage);
  return workload.attachments.filter(({ path }) =>
    named.some(({ file }) => pathFrom(workload.file, file) === path),
  );
}

/** The spec as one stage sees it: version 3, without defaults, and with all of its `extensions`. */
export function specAsV3(
  workload: WorkloadDefinition,
  stage: string,
): JsonObject {
  return JSON.parse(
    JSON.stringify({ ...storedSettings(workload, stage), stages: undefined }),
  );
}

/** A rollout asks several times, and a definition never changes. */
const readSpecs = new WeakMap<
  object,
  ReturnType<typeof readValue<typeof appSpec>>
>();

/** A definition comes back from a database, so it is read by the schema again and not merely cast. */
function storedSettings(workload: WorkloadDefinition, stage: string): Settings {
  const read =
    readSpecs.get(workload.spec) ?? readValue(appSpec, workload.spec);
  readSpecs.set(workload.spec, read);
  const { value: spec, findings } = read;
  findings.forEach(throwErrors(workload, stage));
  return settingsForStage(spec, stage);
}

function throwErrors({ file }: WorkloadDefinition, stage: string): Report {
  return finding => {
    // Lint has already refused what it does not tolerate in this file.
    if (warnIfFiaasAccepted(finding).severity === 'error')
      throw new Error(
        `${file} cannot be rendered for ${stage}: ${asSentences(finding)}`,
      );
  };
}

function checkInput({
  app,
  stage,
  namespace,
  workload,
  image,
  entity,
}: RenderInput): void {
  for (const [what, name] of Object.entries({
    app,
    stage,
    namespace,
    workload: workload.name,
  })) {
    const cause = explainInvalidName(name);
    if (cause)
      throw new Error(
        `The ${what} cannot be named ${quote(name)}: ${cause}. Rename it.`,
      );
  }
  const cause = explainInvalidImage(image);
  if (cause) {
    throw new Error(
      `The image of ${workload.name} cannot be ${quote(image)}: ${cause}. ` +
        `Set image in ${workload.file}, or pass --image ${workload.name}=IMAGE.`,
    );
  }
  if (entity && !isLabelValue(entity.kubernetesId)) {
    throw new Error(
      `The Kubernetes id of ${entity.ref}, ${quote(entity.kubernetesId)}, cannot be the value of a label. ` +
        'Set backstage.io/kubernetes-id on the entity to at most 63 letters, digits, "-", "_" and ".".',
    );
  }
}
