import { z } from 'zod';
import { durationOr, flag } from './fields';

const atLeastASecond = (seconds: number) =>
  durationOr({ seconds }).refine(ms => ms >= 1000, 'must be a second or more');

/** `throughline.loop`. */
export const loopSettings = z
  .strictObject({
    enabled: flag.default(true),
    lease: atLeastASecond(20),
    stalledAfter: atLeastASecond(120),
    watchTimeout: atLeastASecond(60),
  })
  .transform(({ enabled, lease, stalledAfter, watchTimeout }) => ({
    enabled,
    leaseMs: Math.ceil(lease),
    stalledAfterMs: stalledAfter,
    watchTimeoutMs: watchTimeout,
  }))
  .prefault({});
