import type { Problem } from '@throughline/backstage-plugin-common';
import type {
  Driver,
  StepSpec as ModuleStepSpec,
} from '@throughline/backstage-plugin-node';
import { releaseFactsOf } from '../../engine/modules/facts';
import type { DriverDefinition, StepSpec } from '../../model/drivers';
import type { Snapshot } from '../../model/releases/types';
import { ARRIVE } from '../../workloads/arrival/arrive';

/** A module's driver, as the settings need it. It hands releases over, and renders nothing. */
export function moduleDefinition(driver: Driver): DriverDefinition {
  const { name } = driver;
  if (!/^[a-z][a-zA-Z\d-]{0,62}$/.test(name))
    throw new Error(
      `A module adds the driver "${name}", which cannot be a key of a stage. Start its name with a lower-case letter, and use only letters, digits and "-".`,
    );

  function specOf(given: ModuleStepSpec & { deployer?: string }): StepSpec {
    const { kind, title, watches, awaitsPerson, timeoutMs, deployer } = given;
    if (kind !== ARRIVE && !driver.stepKinds.some(each => each.kind === kind))
      throw new Error(
        `has the ${name} driver, which has no "${kind}" among its stepKinds. Correct the module.`,
      );
    if (
      timeoutMs !== undefined &&
      !(Number.isFinite(timeoutMs) && timeoutMs > 0)
    )
      throw new Error(
        `has the ${name} driver, whose step "${kind}" has the timeoutMs ${timeoutMs}. Give it a finite number above 0.`,
      );
    return {
      kind,
      title,
      watches,
      awaitsPerson: awaitsPerson || undefined,
      timeoutMs,
      deployer,
    };
  }

  return {
    name,
    settings: driver.settings,
    traits: () => ({
      promotable: true,
      ownsObjects: false,
      rendersSpecs: false,
    }),
    // As JSON, so that a step gets the same before a restart as after.
    destination: (settings, { follows: _follows, ...stage }) =>
      JSON.parse(JSON.stringify(driver.destination(settings, stage) ?? null)),
    steps(settings) {
      const { once, each } = driver.steps(settings);
      return { once: once.map(specOf), each: specOf(each) };
    },
    rights: (settings, { cluster }) =>
      driver.rights?.(settings, { cluster }) ?? [],
    rehearse: (destination, { stage, snapshot }) => [
      ...undeliveredSpecs(name, stage, snapshot),
      ...(driver.rehearse?.(destination, releaseFactsOf(snapshot)) ?? []).map(
        ({ message, fix }): Problem => ({ severity: 'error', message, fix }),
      ),
    ],
  };
}

/** A change to a spec would otherwise succeed without reaching the cluster. */
function undeliveredSpecs(
  driver: string,
  stage: string,
  { definition }: Snapshot,
): Problem[] {
  return definition.workloads
    .filter(({ named }) => !named)
    .map(({ name, file }) => ({
      severity: 'error',
      file,
      message: `Workload ${name} has a spec, and the ${driver} driver of stage ${stage} delivers only images and versions.`,
      fix: 'Replace the spec with a Workload that names it, or name a pipeline whose stages deploy specs.',
    }));
}
