import type { HumanDuration } from '@backstage/types';
import { z } from 'zod';
import { durationOr, flag } from './fields';

const atLeastASecond = (fallback: HumanDuration) =>
  durationOr(fallback).refine(ms => ms >= 1000, 'must be a second or more');

export const loopSettings = z
  .strictObject({
    enabled: flag
      .default(true)
      .describe(
        'Set it to `false` on a replica that should only serve the API.',
      ),
    lease: atLeastASecond({ seconds: 20 }).describe(
      'How long after a replica dies or freezes the other replicas take over its stages.',
    ),
    stalledAfter: atLeastASecond({ minutes: 2 }).describe(
      'How long the loop may make no progress before `GET /health` reports it as stalled.',
    ),
    watchTimeout: atLeastASecond({ minutes: 1 }).describe(
      'How long a watch of Kubernetes lasts before it is renewed. Up to half as much again is added at random.',
    ),
  })
  .transform(({ enabled, lease, stalledAfter, watchTimeout }) => ({
    enabled,
    leaseMs: Math.ceil(lease),
    stalledAfterMs: stalledAfter,
    watchTimeoutMs: watchTimeout,
  }))
  .prefault({})
  .describe(
    'The loop is the part of the backend that runs rollouts. Replicas of the backend share its work.',
  );
