import { z } from 'zod';
import type { Application } from './application';
import type { Field } from './fields';

export const ANNOTATION_CLAIMS = 'throughline.dev/claims';

const schema = z.record(
  z.string(),
  z.object({
    /** The value that the stage wants, by field. */
    fields: z.record(z.string(), z.string()),
    /** Its last request. It is written with the operation, so a restart finds it even if that has been replaced. */
    request: z
      .object({
        rollout: z.string(),
        count: z.number(),
        afterHistory: z.number(),
      })
      .optional(),
  }),
);

/** By `app:stage`. */
export type Claims = z.infer<typeof schema>;
export type SyncRequest = NonNullable<Claims[string]['request']>;

/** Those of stages that have lost consent have lapsed. An annotation that someone has mangled holds none. */
export function claimsOf(
  { metadata }: Application,
  consenting: Set<string>,
): Claims {
  try {
    const claims = schema.parse(
      JSON.parse(metadata.annotations?.[ANNOTATION_CLAIMS] ?? '{}'),
    );
    return Object.fromEntries(
      Object.entries(claims).filter(([stage]) => consenting.has(stage)),
    );
  } catch {
    return {};
  }
}

export interface Conflict {
  holder: string;
  field: Field;
  held: string;
}

export function conflictsOf(
  claims: Claims,
  stage: string,
  fields: Field[],
): Conflict[] {
  return Object.entries(claims).flatMap(([holder, claim]) =>
    claimed(fields).flatMap(field => {
      const held = claim.fields[field.id] ?? field.value;
      return holder === stage || held === field.value
        ? []
        : [{ holder, field, held }];
    }),
  );
}

/** The stage then holds exactly these fields, and no other holds one of them with another value. */
export function withClaim(
  claims: Claims,
  stage: string,
  fields: Field[],
  request = claims[stage]?.request,
): Claims {
  const next = structuredClone(claims);
  for (const { holder, field } of conflictsOf(claims, stage, fields))
    delete next[holder].fields[field.id];
  next[stage] = { fields: valuesOf(fields), request };
  return next;
}

export function valuesOf(fields: Field[]): Record<string, string> {
  return Object.fromEntries(
    claimed(fields).map(({ id, value }) => [id, value]),
  );
}

function claimed(fields: Field[]): Field[] {
  return fields.filter(({ restored }) => !restored);
}
