import { z } from 'zod';
import { describeShape } from './describe';
import { formatPath, warning, type Finding, type Path } from './finding';
import { keyRules } from './keyRules';

/** How a value that we refuse, and that FIAAS deployed, is read. Without `value`, it counts as absent. */
export interface FiaasReading {
  value?: unknown;
  /** For a value that we accept, and that meant something else to FIAAS: how to get our meaning. */
  fix?: string;
}

type FiaasReader = (input: unknown) => FiaasReading | undefined;

const fiaasReaders = z.registry<{ read: FiaasReader }>();

/** Says what FIAAS made of the values that `schema` refuses. */
export function withFiaasReading<S extends z.ZodType>(
  schema: S,
  read: FiaasReader,
): S {
  fiaasReaders.add(schema, { read });
  return schema;
}

function isFalsy(input: unknown): boolean {
  if (typeof input === 'object') return Object.keys(input ?? {}).length === 0;
  return /^(|0|false|no|off)$/i.test(String(input));
}

/** What FIAAS made of a value that `schema` refuses; undefined if it or Kubernetes refused it too. */
export function readAsFiaas(
  schema: z.core.$ZodType,
  input: unknown,
): FiaasReading | undefined {
  // FIAAS checked the shape of a value only if Python took it for true.
  if (schema instanceof z.ZodArray) {
    if (!isFalsy(input)) return undefined;
    if (!z.safeParse(schema, []).success) return {};
    return Array.isArray(input) ? undefined : { value: [] };
  }
  if (schema instanceof z.ZodObject || schema instanceof z.ZodRecord) {
    const isMap = typeof input === 'object' && !Array.isArray(input);
    return !isMap && isFalsy(input) ? {} : undefined;
  }
  const asFiaas = fiaasReaders.get(schema)?.read(input);
  if (z.safeParse(schema, input).success)
    return asFiaas?.fix ? asFiaas : undefined;
  if (input === null || input === '') return {};
  return asFiaas?.value === undefined ||
    z.safeParse(schema, asFiaas.value).success
    ? asFiaas
    : undefined;
}

function shapesOf(field: z.core.$ZodType): string[] {
  if (field instanceof z.ZodOptional) return shapesOf(field.unwrap());
  if (field instanceof z.ZodUnion) return field.options.flatMap(shapesOf);
  if (field instanceof z.ZodArray) return [describeShape([])];
  return [
    describeShape(
      field instanceof z.ZodObject || field instanceof z.ZodRecord ? {} : '',
    ),
  ];
}

function isForeignMap(field: z.core.$ZodType, input: unknown): boolean {
  if (field instanceof z.ZodOptional)
    return isForeignMap(field.unwrap(), input);
  return (
    field instanceof z.ZodObject &&
    describeShape(input) === describeShape({}) &&
    !Object.keys(input as object).some(key => Object.hasOwn(field.shape, key))
  );
}

/** FIAAS ignored the keys that we added, so one that has another shape than ours was meant for something else. */
export function ignoreReusedKey(
  parent: z.ZodObject,
  path: Path,
  input: unknown,
): Finding | undefined {
  const key = String(path.at(-1));
  const wanted = shapesOf(parent.shape[key]);
  if (!keyRules.get(parent)?.notInFiaas?.includes(key)) return undefined;
  if (key === 'set' && isForeignMap(parent.shape[key], input))
    return warning(
      path,
      `${formatPath(path)} has none of Throughline's keys, so it is ignored, as it was by FIAAS`,
      'Remove it; or, for it to take effect, give it helm or kustomize.',
    );
  if (key === 'follow' && isForeignMap(parent.shape[key], input))
    return warning(
      path,
      `${formatPath(path)} has none of Throughline's keys, so it is ignored, as it was by FIAAS`,
      'Remove it; or, for it to take effect, give it semver, pattern or tag.',
    );
  if (wanted.includes(describeShape(input))) return undefined;
  const message = `${formatPath(path)} is ${describeShape(input)}, so it is ignored, as it was by FIAAS`;
  return warning(
    path,
    message,
    `Remove it; or, for it to take effect, write ${wanted.join(' or ')}.`,
  );
}
