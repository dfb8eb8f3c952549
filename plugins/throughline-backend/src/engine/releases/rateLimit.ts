import type { Store } from '../../database/Store';

const MINUTE_MS = 60_000;

/** Backstage's error handler takes the status from `statusCode`. */
export class TooManyReleasesError extends Error {
  readonly name = 'TooManyReleasesError';
  readonly statusCode = 429;

  constructor(
    message: string,
    readonly retryAfterSeconds: number,
  ) {
    super(message);
  }
}

/** Throws if this release would be one too many in a minute. It counts what is stored, so it holds across replicas. */
export async function assertWithinRate(
  store: Store,
  { app, id, createdAt }: { app: string; id: number; createdAt: number },
  perMinute: number,
): Promise<void> {
  const earlier =
    id > perMinute
      ? await store.releases.createdAt(app, id - perMinute)
      : undefined;
  const seconds =
    earlier === undefined
      ? 0
      : Math.ceil((earlier + MINUTE_MS - createdAt) / 1000);
  if (seconds > 0)
    throw new TooManyReleasesError(
      `${app} has had ${perMinute} releases within a minute, which is the limit (throughline.limits.releasesPerMinute). Try again in ${seconds} s.`,
      seconds,
    );
}
