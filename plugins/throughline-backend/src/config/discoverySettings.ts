import { z } from 'zod';
import { durationOr, name } from './fields';

export const discoverySettings = z
  .strictObject({
    quietPeriod: durationOr({ seconds: 3 }).describe(
      "How long an app's workloads must stay unchanged before their changes are taken together as one release.",
    ),
    maxWait: durationOr({ seconds: 30 }).describe(
      'The longest that a change waits for that quiet period.',
    ),
    progressDeadline: durationOr({ minutes: 10 }).describe(
      'How long a workload may make no progress before its rollout fails, unless it has its own `progressDeadlineSeconds`.',
    ),
    keptnNamespace: name
      .default('keptn-system')
      .describe(
        "The namespace with Keptn's shared task and evaluation definitions.",
      ),
  })
  .transform(({ quietPeriod, maxWait, progressDeadline, keptnNamespace }) => ({
    quietPeriodMs: quietPeriod,
    maxWaitMs: maxWait,
    progressDeadlineMs: progressDeadline,
    keptnNamespace,
  }))
  .prefault({})
  .describe(
    'For stages with `driver: observe`, in which another tool deploys.',
  );
