import type { DriverDefinition } from '../model/drivers';
import type { Stage } from '../model/pipelines';

/** What a stage's settings say of its drivers: the name of its own, and each one's settings under that one's name. */
type Given = { driver: string } & Record<string, unknown>;

/**
 * Gives a stage its driver. Those that follow it, and have settings in the stage, add their steps to its own. The settings of
 * any other are left behind, as when one app is given another driver. Throws the end of a sentence about the stage.
 */
export function bindDriver(
  drivers: DriverDefinition[],
  given: Given,
  stage: Pick<Stage, 'cluster' | 'platform'>,
): Pick<Stage, 'driver' | 'traits'> {
  const named = (name: string) => {
    const definition = drivers.find(each => each.name === name);
    if (!definition)
      throw new Error(`has the driver "${name}", which is not known.`);
    const schema = definition.settings;
    return {
      definition,
      settings: schema && (given[name] ?? schema.safeParse({}).data),
    };
  };
  const own = named(given.driver);
  const { name, followedBy = [] } = own.definition;
  if (own.definition.settings && !own.settings)
    throw new Error(
      `has the ${name} driver, but no settings for it. Add "${name}" to the stage.`,
    );
  const all = [own, ...followedBy.filter(next => given[next]).map(named)];
  const steps = all.map(({ definition, settings }) =>
    definition.steps(settings),
  );
  return {
    traits: own.definition.traits(own.settings),
    driver: {
      name,
      steps: { once: steps.flatMap(({ once }) => once), each: steps[0].each },
      rights: all.flatMap(({ definition, settings }) =>
        definition.rights(settings, stage),
      ),
      destinations: facts =>
        Object.fromEntries(
          all.flatMap(({ definition, settings }, index) =>
            definition.destination
              ? [
                  [
                    definition.name,
                    definition.destination(settings, {
                      ...facts,
                      follows: index > 0,
                    }),
                  ],
                ]
              : [],
          ),
        ),
      rehearse: ({ target, ...release }, entity) =>
        own.definition.rehearse?.(target.destinations[name], {
          ...release,
          entity,
        }) ?? [],
    },
  };
}
