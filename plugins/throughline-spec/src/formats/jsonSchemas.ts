import { z } from 'zod';
import { specV2 } from '../fiaas/specV2';
import { platformLayer } from '../platform/platform';
import { appSpec } from './appSpec';
import { appContextDocument } from './context';
import { artifactDocument, workloadDocument } from './delivery';
import { evaluationDocument } from './evaluation';
import { keyRules } from './keyRules';
import { releaseMatrixDocument } from './releaseMatrix';
import { taskDocument } from './task';

/** What `schemas/` should hold, by file name. Draft 7 is the newest that editors' YAML support knows well. */
export function buildJsonSchemas(): Record<string, object> {
  const convert = (title: string, schema: z.ZodType): object => ({
    title,
    ...z.toJSONSchema(schema, {
      target: 'draft-7',
      io: 'input',
      override: allowToleratedKeys,
    }),
  });
  return {
    'app-spec.schema.json': convert('Throughline app spec', appSpec),
    'app-spec-v2.schema.json': convert('FIAAS app spec, version 2', specV2),
    'platform.schema.json': convert('Throughline platform', platformLayer),
    'context.schema.json': convert(
      'Throughline context',
      z.union([
        appContextDocument,
        taskDocument,
        evaluationDocument,
        releaseMatrixDocument,
        workloadDocument,
        artifactDocument,
      ]),
    ),
  };
}

/** An editor must not call a key an error where lint only warns of it. */
function allowToleratedKeys({
  zodSchema,
  jsonSchema,
}: {
  zodSchema: z.core.$ZodType;
  jsonSchema: z.core.JSONSchema.BaseSchema;
}): void {
  const { refused = {} } = keyRules.get(zodSchema) ?? {};
  for (const [key, { severity, cause, fix }] of Object.entries(refused))
    if (severity === 'warning' && jsonSchema.properties)
      jsonSchema.properties[key] ??= {
        description: `${key}: ${cause}. ${fix}`,
      };
}
