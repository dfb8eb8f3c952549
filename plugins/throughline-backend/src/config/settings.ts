import type { Config } from '@backstage/config';
import { formatProblem } from '@throughline/backstage-plugin-common';
import {
  explainInvalidImage,
  parseSharedChecks,
} from '@throughline/backstage-plugin-spec';
import { z } from 'zod';
import type { DriverDefinition } from '../model/drivers';
import { durationOr, explained, flag, httpUrl, name } from './fields';
import { kargoSettings } from './kargoSettings';
import { loopSettings } from './loopSettings';
import { entityRef } from './policySettings';
import { hook, platform, stageSchemas } from './stageSettings';
import { telemetrySettings } from './telemetrySettings';

const image = explained(z.string(), explainInvalidImage);

const writeCredential = z.strictObject({
  name: z.string(),
  authProvider: z.string().optional(),
  serviceAccountToken: z.string().optional(),
  tokenFile: z.string().optional(),
  assumeRole: z.string().optional(),
  externalId: z.string().optional(),
  authMetadata: z.record(z.string(), z.string()).optional(),
  kubeconfig: z.string().optional(),
  context: z.string().optional(),
});

const provider = z.strictObject({
  name: z.string().min(1),
  type: z.string().default('prometheus'),
  url: httpUrl.optional(),
  aliases: z.array(z.string()).default([]),
  stages: z.array(z.string()).optional(),
  clusters: z.array(z.string()).optional(),
  timeoutSeconds: z.coerce.number().positive().max(300).default(20),
  options: z.record(z.string(), z.json()).default({}),
});

const sharedChecks = z.array(z.unknown()).transform((documents, context) => {
  const { checks, problems } = parseSharedChecks(documents);
  for (const problem of problems.filter(({ severity }) => severity === 'error'))
    context.addIssue({ code: 'custom', message: formatProblem(problem) });
  return checks;
});

const tasks = z
  .strictObject({
    keepFor: durationOr({ hours: 1 }),
    allowedServiceAccounts: z
      .array(
        z
          .string()
          .regex(
            /^([a-z\d.*-]|\{\{\s*app\s*\}\})+$/,
            'write a name, in which * and {{ app }} may stand',
          ),
      )
      .default([]),
    images: z
      .strictObject({ deno: image, python: image })
      .partial()
      .default({}),
  })
  .transform(({ keepFor, ...rest }) => ({
    ...rest,
    keepForSeconds: Math.ceil(keepFor / 1000),
  }));

const discovery = z
  .strictObject({
    quietPeriod: durationOr({ seconds: 3 }),
    maxWait: durationOr({ seconds: 30 }),
    progressDeadline: durationOr({ minutes: 10 }),
    keptnNamespace: name.default('keptn-system'),
  })
  .transform(({ quietPeriod, maxWait, progressDeadline, keptnNamespace }) => ({
    quietPeriodMs: quietPeriod,
    maxWaitMs: maxWait,
    progressDeadlineMs: progressDeadline,
    keptnNamespace,
  }));

const countOr = (fallback: number) =>
  z.coerce.number().int().min(1).default(fallback);

const limits = z.strictObject({
  requestBytes: countOr(512 * 1024),
  jobsPerStage: countOr(25),
  releasesPerMinute: countOr(120),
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
    .default([]),
  sources: z
    .strictObject({ pollInterval: durationOr({ minutes: 1 }) })
    .transform(({ pollInterval }) => ({ pollIntervalMs: pollInterval }))
    .prefault({}),
  git: z
    .strictObject({ pollInterval: durationOr({ seconds: 30 }) })
    .transform(({ pollInterval }) => ({ pollIntervalMs: pollInterval }))
    .prefault({}),
  platform: platform.default({}),
  hook: hook.optional(),

  serviceTokens: z
    .array(
      z.strictObject({
        subject: z.string().min(1),
        apps: z.array(
          z
            .string()
            .regex(/^[^*]+\*?$/, "write an app's name, which may end in *"),
        ),
      }),
    )
    .default([]),
  notifications: flag.default(true),
  trial: flag.default(false),
  clusters: z.array(writeCredential).default([]),
  rollouts: z.strictObject({ maxRestarts: countOr(3) }).prefault({}),
  retention: z
    .strictObject({
      count: countOr(100),
      age: durationOr({ days: 180 }),
      interval: durationOr({ hours: 1 }),
    })
    .transform(({ count, age, interval }) => ({
      count,
      ageMs: age,
      intervalMs: interval,
    }))
    .prefault({}),
  loop: loopSettings,
  limits: limits.prefault({}),
  kargo: kargoSettings,
  telemetry: telemetrySettings,
  tasks: tasks.prefault({}),
  sharedChecks: sharedChecks.prefault([]),
  metrics: z
    .strictObject({ providers: z.array(provider).default([]) })
    .prefault({}),
  discovery: discovery.prefault({}),
});

/** The schema of `throughline` in app-config, for a backend with these drivers. */
export function settingsSchema(drivers: DriverDefinition[]) {
  const { stage, override } = stageSchemas(drivers);
  return general.extend({
    pipelines: z
      .record(
        z.string(),
        z.strictObject({
          owners: z.array(entityRef).min(1).optional(),
          stages: z.array(stage).min(1),
        }),
      )
      .default({}),
    apps: z
      .record(
        z.string(),
        z.strictObject({
          stages: z.record(z.string(), override).default({}),
        }),
      )
      .default({}),
  });
}

export type WriteCredential = z.infer<typeof writeCredential>;

export type ProviderConfig = z.infer<typeof provider>;
export type Settings = z.infer<ReturnType<typeof settingsSchema>>;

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
