import { z } from 'zod';
import { durationOr, explained, flag, secret } from './fields';
import { entityRef } from './policySettings';
import { explainCredentials, remoteFields } from './renderingSettings';

const remote = explained(
  z.strictObject({
    ...remoteFields,
    url: z
      .string()
      .regex(
        /^oci:\/\/[-a-z\d.*]+(?::\d+)?(?:\/[-a-z\d._*]*)*$/,
        'write oci://HOST or oci://HOST/PATH, in lower case, with no user, password or tag',
      )
      .refine(
        url => !/^oci:\/\/(?:index|registry-1)\.docker\.io/.test(url),
        'write Docker Hub as oci://docker.io',
      )
      .describe(
        'A registry, or a path in one, such as `oci://ghcr.io/acme`. It covers all that is below it, and `*` stands for one part of a name.',
      ),
    username: z
      .string()
      .min(1)
      .optional()
      .describe('An account that may pull. It needs `apps` or `owners`.'),
    password: secret(z.string().min(1))
      .optional()
      .describe('The password or access token that goes with `username`.'),
    apps: z
      .array(
        z
          .string()
          .regex(
            /^(?:[^*]+\*?|\*)$/,
            "write an app's name, which may end in *",
          ),
      )
      .optional()
      .describe(
        'The apps that it is asked for. A name may end in `*`. With neither this nor `owners`, it is asked for all.',
      ),
    owners: z
      .array(entityRef)
      .optional()
      .describe(
        'It is also asked for the apps of these owners, given as entity refs or names of groups.',
      ),
    pin: flag
      .default(true)
      .describe(
        'Releases pin its images to their digests. Turn it off if clusters pull from a mirror that changes digests.',
      ),
  }),
  entry =>
    explainCredentials(entry) ??
    ((entry.username ?? entry.token) && !entry.apps && !entry.owners
      ? 'say which apps may use the credentials, with apps or owners. For all, write apps: ["*"]'
      : undefined),
);

export const registrySettings = z
  .strictObject({
    remotes: z
      .array(remote)
      .default([])
      .describe(
        'The registries whose images are pinned to their digests, and may be followed. No other is asked about an image.',
      ),
    pollInterval: durationOr({ minutes: 2 }).describe(
      'How often the tags of each followed image and chart are listed.',
    ),
    settleTime: durationOr({ seconds: 30 }).describe(
      'How long a new tag waits for the others that its app follows, so that they make one release.',
    ),
    requestsPerSecond: z.coerce
      .number()
      .min(1)
      .default(20)
      .describe(
        'How many requests each replica sends to one registry, with one account.',
      ),
  })
  .transform(({ pollInterval, settleTime, ...rest }) => ({
    ...rest,
    pollIntervalMs: pollInterval,
    settleMs: settleTime,
  }))
  .prefault({})
  .describe('How images are pinned, and how new tags are found.');

export type RegistrySettings = z.infer<typeof registrySettings>;
