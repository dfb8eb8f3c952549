import type { Config } from '@backstage/config';
import { z } from 'zod';
import type { DriverDefinition } from '../model/drivers';
import {
  metricSettings,
  sharedCheckSettings,
  taskSettings,
} from './checkSettings';
import { clusterSettings } from './clusterSettings';
import { discoverySettings } from './discoverySettings';
import { durationOr, flag } from './fields';
import { hookSettings } from './hookSettings';
import { kargoSettings } from './kargoSettings';
import {
  limitSettings,
  retentionSettings,
  rolloutSettings,
} from './limitSettings';
import { loopSettings } from './loopSettings';
import { manifestSettings } from './manifestSettings';
import { platformSettings } from './platformSettings';
import { registrySettings } from './registrySettings';
import { reportingFields } from './reportingSettings';
import { signingKey } from './signingKey';
import { entityRef } from './policySettings';
import { stageSchemas } from './stageSettings';
import { telemetrySettings } from './telemetrySettings';
import { waveSettings } from './waveSettings';

const serviceToken = z.strictObject({
  subject: z
    .string()
    .min(1)
    .describe("The token's `subject` in `backend.auth.externalAccess`."),
  apps: z
    .array(
      z.string().regex(/^[^*]+\*?$/, "write an app's name, which may end in *"),
    )
    .describe(
      'The apps that the token may see and act on. A name may end in `*`.',
    ),
});

const general = z.strictObject({
  allowedSources: z
    .array(
      z
        .string()
        .regex(
          /^(https?:\/\/|file:\/)/,
          'must start with https://, http:// or file:/',
        ),
    )
    .default([])
    .describe(
      'The URLs and `file:` paths below which apps may keep their files, such as `https://github.com/acme/*`. Nothing is allowed by default.',
    ),
  sources: z
    .strictObject({
      pollInterval: durationOr({ minutes: 1 }).describe(
        "How often the catalog and each app's files are checked for changes.",
      ),
    })
    .transform(({ pollInterval }) => ({ pollIntervalMs: pollInterval }))
    .prefault({})
    .describe("How apps' files are read."),
  git: z
    .strictObject({
      pollInterval: durationOr({ seconds: 30 }).describe(
        'How often to check whether a pull request that a rollout waits for has been merged.',
      ),
      signingKey: signingKey
        .optional()
        .describe(
          "A private Ed25519 key in OpenSSH's format, with no passphrase. The `git` driver signs its commits with it.",
        ),
    })
    .transform(({ pollInterval, ...git }) => ({
      ...git,
      pollIntervalMs: pollInterval,
    }))
    .prefault({})
    .describe('How Throughline works with Git hosts.'),
  platform: platformSettings
    .default({})
    .describe(
      'How app specs become Kubernetes objects in your clusters, such as which host names they get. A stage may override its keys.',
    ),
  hook: hookSettings
    .optional()
    .describe(
      "A web service that may change each rendered object before it is deployed. It speaks the protocol of FIAAS's extension hook.",
    ),
  serviceTokens: z
    .array(serviceToken)
    .default([])
    .describe(
      "Limits Backstage's service tokens, such as those that CI uses, to some apps.",
    ),
  ...reportingFields,
  trial: flag
    .default(false)
    .describe(
      "Lets Throughline deploy although Backstage's database is in memory. Use it only to try Throughline: a restart forgets the images that CI has released, and deploys the older ones in the apps' files.",
    ),
  clusters: clusterSettings,
  rollouts: rolloutSettings,
  retention: retentionSettings,
  loop: loopSettings,
  limits: limitSettings,
  manifests: manifestSettings,
  registries: registrySettings,
  kargo: kargoSettings,
  telemetry: telemetrySettings,
  tasks: taskSettings,
  sharedChecks: sharedCheckSettings,
  metrics: metricSettings,
  discovery: discoverySettings,
});

/** The schema of `throughline` in app-config, for a backend with these drivers. */
export function settingsSchema(drivers: DriverDefinition[]) {
  const { stage, override } = stageSchemas(drivers);
  const pipeline = z.strictObject({
    owners: z
      .array(entityRef)
      .min(1)
      .optional()
      .describe(
        'Limits the pipeline to the apps of these owners, given as entity refs or names of groups. Without it, any app may use the pipeline.',
      ),
    stages: z
      .array(stage)
      .min(1)
      .describe(
        'The places that a release passes through, each a namespace in a cluster.',
      ),
    waves: waveSettings,
  });
  const app = z.strictObject({
    stages: z
      .record(z.string(), override)
      .default({})
      .describe(
        "The app's own values for a stage's keys, by the name of the stage. It takes every key of a stage except `name`.",
      ),
  });
  return general.extend({
    pipelines: z
      .record(z.string(), pipeline)
      .default({})
      .describe(
        'The pipelines, by name. An app that names no pipeline uses the one named `default`.',
      ),
    apps: z
      .record(z.string(), app)
      .default({})
      .describe('Settings for single apps, by the name of the app.'),
  });
}

export type Settings = z.infer<ReturnType<typeof settingsSchema>>;
export type WriteCredential = Settings['clusters'][number];
export type ProviderConfig = Settings['metrics']['providers'][number];

/** Reads `throughline` from app-config, and throws one error that names every bad key. */
export function readSettings(
  config: Config,
  drivers: DriverDefinition[],
): Settings {
  const result = settingsSchema(drivers).safeParse(
    config.getOptional('throughline') ?? {},
  );
  if (result.success) return result.data;
  const lines = result.error.issues.map(
    issue =>
      `${z.core.toDotPath(['throughline', ...issue.path])}: ${issue.message}`,
  );
  throw new Error(
    `Fix Throughline's settings in app-config:\n${lines.join('\n')}`,
  );
}
