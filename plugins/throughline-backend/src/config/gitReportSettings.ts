import { z } from 'zod';
import { flag, name } from './fields';

const repoPatterns = z.array(
  z.string().regex(/^https?:\/\//, 'must start with https:// or http://'),
);

const allowedOrigin = z.strictObject({
  apps: z
    .array(
      z
        .string()
        .regex(/^([^*]+\*?|\*)$/, "write an app's name, which may end in *"),
    )
    .min(1)
    .describe('The names of the apps. A name may end in `*`.'),
  repos: repoPatterns
    .min(1)
    .describe(
      'URL patterns for the repos, such as `https://github.com/acme/shop-*`. A repo must match `allowedSources` too.',
    ),
});

export const gitReportSettings = z
  .strictObject({
    statuses: flag
      .default(false)
      .describe(
        "Shows each stage's state as a status on the commits that a release is made from.",
      ),
    deployments: flag
      .default(false)
      .describe('Shows rollouts as deployments on GitHub and GitLab.'),
    comments: flag
      .default(false)
      .describe(
        'Comments once on a pull request, when it has reached the last stages of a pipeline.',
      ),
    allowedOrigins: z
      .array(allowedOrigin)
      .default([])
      .describe(
        'The repos, beside that of its source, to which an app may report because its workloads are built from them.',
      ),
    skipRepos: repoPatterns
      .default([])
      .describe(
        'URL patterns for repos to which nothing is reported, such as public ones.',
      ),
    lastStages: z
      .array(name)
      .default([])
      .describe(
        'The stages that count as the end of a pipeline, for comments and for production environments. In a pipeline that has none of them, those that no other stage comes after count.',
      ),
    writesPerHour: z.coerce
      .number()
      .int()
      .min(1)
      .max(360_000)
      .optional()
      .describe(
        'How many statuses, deployments and comments may be written in an hour with one set of credentials, by all replicas together. Without it, that is 350 on GitHub, 1,800 on GitLab and 18,000 on Gitea.',
      ),
  })
  .prefault({})
  .describe(
    'What Throughline tells GitHub, GitLab and Gitea of its rollouts. By default it tells them nothing.',
  );

export type GitReportSettings = z.infer<typeof gitReportSettings>;
