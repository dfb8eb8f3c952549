import { z } from 'zod';
import { withKeyRules } from '../lint/keyRules';
import {
  bytes,
  envMap,
  flag,
  list,
  mapOf,
  matching,
  objectName,
  text,
} from './fields';
import { annotationMap } from './objectMetadata';

export const providerType = matching(
  /^\w[-\w.]{0,62}$/,
  'Name a provider with letters, digits, "-", "_" and ".".',
);

export const datadogTags = mapOf(z.string(), text);

export const datadog = z
  .strictObject({
    enabled: flag.describe('Default: false.'),
    tags: datadogTags,
    memory: bytes.describe(
      "The sidecar's request and limit. Default: the operator's.",
    ),
  })
  .partial();

const tlsSettings = z
  .strictObject({
    enabled: flag.describe(
      "Default: the operator's choice; true with a secret_name.",
    ),
    certificate_issuer: objectName.describe(
      "A cert-manager issuer. Default: the operator's.",
    ),
    secret_name: objectName.describe(
      'A Secret with a certificate of your own. None is then requested.',
    ),
  })
  .partial();

export type TlsSettings = z.output<typeof tlsSettings>;

export const tls = z.union([tlsSettings, flag]);

export const extensions = withKeyRules(
  z
    .strictObject({
      tls: tls.describe('true, false, or a map.'),
      strongbox: z
        .strictObject({
          iam_role: text,
          aws_region: text.describe('Default: eu-west-1.'),
          groups: list(text),
        })
        .partial(),
      secrets: mapOf(
        providerType,
        z
          .strictObject({
            parameters: envMap.describe("The init container's variables."),
            annotations: annotationMap.describe('They go on the pod.'),
          })
          .partial(),
      ).describe("By the name of one of the operator's providers."),
    })
    .partial()
    .loose(),
  { open: true },
);
