import type { LoggerService } from '@backstage/backend-plugin-api';
import type { Driver } from '@throughline/backstage-plugin-node';
import {
  MODULE_DEADLINE_MS,
  moduleContextOf,
  moduleStepKind,
  releaseFactsOf,
} from '../../engine/registries/moduleStepKind';
import type { DriverRuntime } from '../../engine/registries/types';
import type { DriverDefinition } from '../../model/drivers';
import { withDeadline } from '../../runtime/withDeadline';
import { ARRIVE } from '../../workloads/arrival/arrive';

/** The kinds of the groups in a rollout's tree. */
const RESERVED_KINDS = ['rollout', 'phase', 'workload'];

/** A module's driver, as the settings need it. It hands releases over, and renders nothing. */
export function moduleDefinition(driver: Driver): DriverDefinition {
  const { name } = driver;
  if (!/^[a-z][a-zA-Z\d-]{0,62}$/.test(name))
    throw new Error(
      `A module adds the driver "${name}", which cannot be a key of a stage. Start its name with a lower-case letter, and use only letters, digits and "-".`,
    );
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
      const steps = driver.steps(settings);
      const known = [ARRIVE, ...driver.stepKinds.map(({ kind }) => kind)];
      const unknown = [...steps.once, steps.each].find(
        ({ kind }) => !known.includes(kind),
      );
      if (unknown)
        throw new Error(
          `has the ${name} driver, which has no "${unknown.kind}" among its stepKinds. Correct the module.`,
        );
      return steps;
    },
    rights: (settings, { cluster }) =>
      driver.rights?.(settings, { cluster }) ?? [],
    rehearse: (destination, { stage, snapshot }) =>
      driver.rehearse?.(destination, {
        stage,
        snapshot: releaseFactsOf(snapshot),
      }) ?? [],
  };
}

export function createModuleDriver(
  driver: Driver,
  logger: LoggerService,
): DriverRuntime {
  const { name } = driver;
  const reserved = driver.stepKinds.find(({ kind }) =>
    RESERVED_KINDS.includes(kind),
  );
  if (reserved)
    throw new Error(
      `The ${name} driver has a step of kind "${reserved.kind}", which means something else to Throughline. Rename it.`,
    );
  return {
    name,
    stepKinds: driver.stepKinds.map(kind =>
      moduleStepKind(kind, { driver: name, logger }),
    ),
    async survey(context) {
      const found = await withDeadline(
        'The survey',
        MODULE_DEADLINE_MS,
        async () =>
          driver.survey(
            moduleContextOf(context, `${context.rollout.id}/survey`),
          ),
      );
      // One that the driver leaves out counts as changed, so that no check is skipped by omission.
      return context.snapshot.workloads.map(({ name: workload, image }) => {
        const { intent = null, live = false } =
          found.find(each => each.name === workload) ?? {};
        return { name: workload, intent: [image, intent], live };
      });
    },
  };
}
