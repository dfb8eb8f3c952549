import { z } from 'zod';
import { noChecks } from '../checks/lists';
import type { WorkloadDefinition } from '../definition';
import type { SourceDocument } from '../documents/SourceDocument';
import { APPLICATION_TYPE, DEPLOYMENT_ID_LABEL } from '../formats/fiaasNames';
import {
  checkedText,
  image,
  mapOf,
  name,
  objectName,
  oneOf,
  text,
} from '../formats/fields';
import {
  annotationMap,
  labelMap,
  OBJECT_KEYS,
} from '../formats/objectMetadata';
import { error, quote, warning } from '../lint/finding';
import { withKeyRules } from '../lint/keyRules';
import { readValue } from '../lint/readValue';
import type { FiaasOrigin } from '../render/manifest';
import { readWorkloads, type WorkloadOptions } from '../source/workloads';
import { isLabelValue } from '../values/labels';
import { isMap } from '../values/maps';

export interface ApplicationReading {
  app?: string;
  namespace?: string;
  workload?: WorkloadDefinition;
  origin?: FiaasOrigin;
}

export const CONFIG_PATH = ['spec', 'config'];

const deploymentId = checkedText(
  id =>
    id !== '' && isLabelValue(id)
      ? undefined
      : 'Kubernetes refuses that as the value of a label',
  'Use up to 63 letters, digits, "-", "_" and ".", with a letter or a digit at each end.',
);

/** A map of which only some keys are ours to read. */
function partOf<S extends z.ZodRawShape>(shape: S): z.ZodObject<S> {
  return withKeyRules(z.object(shape), { foreign: true });
}

const byObject = <T extends z.ZodType>(
  map: T,
): z.ZodOptional<z.ZodRecord<z.ZodString, T>> =>
  mapOf(z.string(), map).optional();

const application = partOf({
  apiVersion: oneOf(APPLICATION_TYPE.apiVersion).optional(),
  kind: oneOf(APPLICATION_TYPE.kind).optional(),
  metadata: partOf({
    name: objectName,
    namespace: name.optional(),
    uid: text.optional(),
    labels: partOf({
      [DEPLOYMENT_ID_LABEL]: deploymentId.describe(
        'Each deploy needs a new id.',
      ),
    }).describe(`It needs the label ${DEPLOYMENT_ID_LABEL}.`),
  }),
  spec: partOf({
    application: name.describe('It names the objects.'),
    image,
    additional_labels: byObject(labelMap),
    additional_annotations: byObject(annotationMap),
  }),
});

/** Reads a FIAAS Application as an app with one workload, and reports its problems. */
export function readApplication(
  document: SourceDocument,
  options: Omit<WorkloadOptions, 'app'> = {},
): ApplicationReading {
  const { value, findings } = readValue(application, document.value, [], {
    fiaasTolerance: true,
  });
  findings.forEach(finding => document.add(finding));
  const { metadata, spec }: Partial<typeof value> = value;
  const app = spec?.application;
  const id = metadata?.labels?.[DEPLOYMENT_ID_LABEL];

  for (const key of ['additional_labels', 'additional_annotations'] as const) {
    const known: string[] = ['global', 'status', ...OBJECT_KEYS];
    for (const other of Object.keys(spec?.[key] ?? {}).filter(
      kind => !known.includes(kind),
    ))
      document.add({
        ...warning(
          ['spec', key, other],
          `unknown key ${quote(other)} in spec.${key} is ignored`,
          `Use one of ${known.join(', ')}.`,
        ),
        atKey: true,
      });
  }

  const config = document.at(CONFIG_PATH);
  if (!isMap(config?.value))
    document.add(
      error(
        CONFIG_PATH,
        'spec.config must hold the spec of the app',
        'Give it at least version: 3.',
      ),
    );
  const [workload] =
    config && isMap(config.value)
      ? readWorkloads([config], {
          ...options,
          app: app ?? 'app',
          checks: noChecks('error'),
          inApplication: true,
        })
      : [];

  return {
    app,
    namespace: metadata?.namespace,
    workload: workload && { ...workload, image: spec?.image },
    origin:
      metadata?.name && id
        ? {
            name: metadata.name,
            ...(metadata.uid && { uid: metadata.uid }),
            deploymentId: id,
            additionalLabels: spec?.additional_labels ?? {},
            additionalAnnotations: spec?.additional_annotations ?? {},
          }
        : undefined,
  };
}
