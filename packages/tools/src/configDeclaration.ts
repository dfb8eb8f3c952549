import { alternativesOf, valuesOf, type Schema } from './inputs/Schema';

export const CONFIG_DECLARATION_FILE =
  'plugins/throughline-backend/config.d.ts';

/**
 * The `config.d.ts` from which Backstage learns which settings are secret, and against which `config:check` runs.
 * Backstage turns the text of an environment variable into the boolean or number that is declared.
 */
export function configDeclaration(settings: Schema): string {
  return `// Written by npm run generate, from the schema in src/config.
import type { HumanDuration } from '@backstage/types';

export interface Config {
  throughline?: ${typeOf(settings)};
}
`;
}

function typeOf(setting: Schema): string {
  if (setting.writtenAs === 'duration') return 'HumanDuration | string';
  const values = setting.extensible ? undefined : valuesOf(setting);
  const union =
    values?.map(value => JSON.stringify(value)) ??
    alternativesOf(setting).map(typeOf);
  if (union.length > 0) return [...new Set(union)].join(' | ');

  switch (setting.type) {
    case 'object':
      return `{\n${membersOf(setting).join('\n')}\n}`;
    case 'array':
      return `Array<${typeOf(setting.items ?? {})}>`;
    case 'integer':
      return 'number';
    default:
      return [setting.type ?? 'unknown'].flat().join(' | ');
  }
}

function membersOf(setting: Schema): string[] {
  const { properties = {}, required = [], additionalProperties } = setting;
  const members = Object.entries(properties).map(
    ([key, child]) =>
      `${commentOf(child)}\n${JSON.stringify(key)}${required.includes(key) ? '' : '?'}: ${typeOf(child)};`,
  );
  const others = setting.extensible ? {} : additionalProperties;
  return typeof others === 'object'
    ? [...members, `[key: string]: ${typeOf(others)};`]
    : members;
}

function commentOf({ description = '', secret, type }: Schema): string {
  const text = description.replaceAll('*/', '*\\/');
  if (!secret) return `/** ${text} */`;
  // A plain `@visibility` does not reach the values in a map or a list.
  const tag = type === 'string' ? 'visibility' : 'deepVisibility';
  return `/**\n * ${text}\n * @${tag} secret\n */`;
}
