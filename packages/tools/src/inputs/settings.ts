import { settingsSchema } from '@throughline/backstage-plugin-backend/src/config/settings';
import { BUILT_IN_DRIVERS } from '@throughline/backstage-plugin-backend/src/wiring/builtIn';
import { stringify } from 'yaml';
import { alternativesOf, type Schema } from './Schema';

/** What users may write under `throughline` in app-config. Each description ends with its key's default. */
export function readSettingsSchema(): Schema {
  const schema = settingsSchema(BUILT_IN_DRIVERS).toJSONSchema({
    io: 'input',
    override({ zodSchema, jsonSchema }) {
      // Zod leaves out the default of whatever holds a transform, as a flag does.
      const { def } = zodSchema._zod;
      if (def.type === 'default') jsonSchema.default = def.defaultValue;
    },
  });
  return asWritten(schema as Schema);
}

function asWritten(setting: Schema): Schema {
  const { properties, additionalProperties, items, writtenAs } = setting;
  const fallback = defaultOf(setting);
  const alternatives = alternativesOf(setting);
  // A driver describes its own settings, and the stage may add `false` to them.
  const meaning = setting.description ?? alternatives[0]?.description;
  const description = [meaning, fallback && `Default: ${fallback}.`]
    .filter(Boolean)
    .join(' ');
  if (writtenAs === 'boolean') return { description, type: 'boolean' };
  if (writtenAs === 'duration')
    return { description, writtenAs, type: ['string', 'object'] };
  return {
    ...setting,
    description,
    properties:
      properties &&
      Object.fromEntries(
        Object.entries(properties).map(([key, one]) => [key, asWritten(one)]),
      ),
    additionalProperties:
      typeof additionalProperties === 'object' &&
      asWritten(additionalProperties),
    items: items && asWritten(items),
    anyOf: alternatives.map(asWritten),
  };
}

/** In words, unless there is none or it is an empty list or map. */
function defaultOf({
  default: value,
  writtenAs,
  items,
}: Schema): string | undefined {
  if (value === undefined || value === null) return undefined;
  if (typeof value !== 'object') return `\`${value}\``;
  const entries = Object.entries(value);
  if (entries.length === 0) return undefined;
  if (writtenAs === 'duration')
    return entries
      .map(
        ([units, count]) =>
          `${count} ${count === 1 ? units.slice(0, -1) : units}`,
      )
      .join(' ');
  if (entries.length === items?.enum?.length) return 'all';
  return `\`${stringify(value, { collectionStyle: 'flow', lineWidth: 0 }).trim()}\``;
}
