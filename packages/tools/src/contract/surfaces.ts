import type { Command } from 'commander';
import type { Action } from '../inputs/actions';
import type { Build } from '../inputs/kustomize';
import type { Api } from '../inputs/openApi';
import { nameOf, resolveRef, type Schema } from '../inputs/Schema';
import { addSchema, type Direction, type SchemaWalk } from './addSchema';
import { Surface } from './Surface';

/** Files and settings that users write, by name. */
export function formatsSurface(schemas: Record<string, Schema>): Surface {
  const surface = new Surface();
  for (const [name, schema] of Object.entries(schemas))
    addSchema({ surface, direction: 'in' }, [name], schema);
  return surface;
}

export function actionsSurface(actions: Action[]): Surface {
  const surface = new Surface();
  for (const { id, input, output } of actions) {
    surface.add([id]);
    addSchema({ surface, direction: 'in' }, [id, 'input'], input);
    addSchema({ surface, direction: 'out' }, [id, 'output'], output);
  }
  return surface;
}

export function routesSurface({ document, routes }: Api): Surface {
  const surface = new Surface();
  const walkOf = (direction: Direction): SchemaWalk => ({
    surface,
    direction,
    onRef(ref) {
      const name = nameOf(ref);
      const root = `${name} (${direction})`;
      if (!surface.paths.has(root)) {
        surface.add([root]);
        addSchema(walkOf(direction), [root], resolveRef(document, ref));
      }
      return name;
    },
  });

  for (const { name, parameters, body, responses } of routes) {
    surface.add([name]);
    for (const parameter of parameters) {
      const path = [name, `${parameter.in} ${parameter.name}`];
      surface.add(path, parameter.required && 'required');
      addSchema(walkOf('in'), path, parameter.schema);
    }
    for (const [type, { schema = {} }] of Object.entries(body?.content ?? {})) {
      surface.add([name, 'body'], type, body?.required && 'required');
      addSchema(walkOf('in'), [name, 'body'], schema);
    }
    for (const [status, { content = {} }] of responses) {
      surface.add([name, status], ...Object.keys(content));
      for (const { schema = {} } of Object.values(content))
        addSchema(walkOf('out'), [name, status], schema);
    }
  }
  return surface;
}

export function cliSurface(program: Command): Surface {
  const surface = new Surface();
  const visit = (command: Command, path: string[]) => {
    surface.add(path, ...command.aliases());
    command.registeredArguments.forEach(({ required }, index) =>
      surface.add([...path, `argument ${index + 1}`], required && 'required'),
    );
    for (const option of command.options)
      surface.add(
        [...path, option.long ?? option.flags],
        option.short,
        option.required ? 'value' : 'switch',
        option.mandatory && 'required',
        option.defaultValue !== undefined &&
          `default ${JSON.stringify(option.defaultValue)}`,
        ...(option.argChoices ?? []).map(one => `=${JSON.stringify(one)}`),
      );
    for (const child of command.commands) visit(child, [...path, child.name()]);
  };
  visit(program, [program.name()]);
  return surface;
}

/** The names and positions that an overlay's patches aim at. */
export function deploySurface(builds: Build[]): Surface {
  const surface = new Surface();
  for (const { folder, objects } of builds) {
    surface.add([folder]);
    for (const { kind, metadata, subjects = [] } of objects)
      surface.add(
        [folder, `${kind} ${metadata.name}`],
        metadata.namespace && `in ${metadata.namespace}`,
        ...subjects.map(
          (subject, index) =>
            `/subjects/${index} is ${subject.kind} ${subject.name}`,
        ),
      );
  }
  return surface;
}
