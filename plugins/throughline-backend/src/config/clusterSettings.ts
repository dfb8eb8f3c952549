import { z } from 'zod';
import { secret } from './fields';

const text = z.string().optional();

const writeCredential = z.strictObject({
  name: z.string().describe('The name of the cluster, as stages give it.'),
  authProvider: text.describe(
    "How to sign in, as in Backstage's Kubernetes plugin: `serviceAccount`, `aws` and so on.",
  ),
  serviceAccountToken: secret(text).describe(
    'A service account token that does not rotate.',
  ),
  tokenFile: text.describe(
    'The path of a file that holds a token. The file is read again as the token rotates.',
  ),
  assumeRole: text.describe('With `authProvider: aws`, the role to assume.'),
  externalId: secret(text).describe(
    'With `authProvider: aws`, the external ID that `assumeRole` needs.',
  ),
  authMetadata: secret(z.record(z.string(), z.string()))
    .optional()
    .describe(
      "Further values for the `authProvider`, as in Backstage's Kubernetes plugin.",
    ),
  kubeconfig: text.describe(
    "The path of a kubeconfig file, which gives both the cluster's address and the credential.",
  ),
  context: text.describe(
    "The context to use in `kubeconfig`, if not the file's current one.",
  ),
});

export const clusterSettings = z
  .array(writeCredential)
  .default([])
  .describe(
    "Throughline's own credentials for clusters. It uses them instead of those in `kubernetes.clusterLocatorMethods`, which can then stay read-only.",
  );
