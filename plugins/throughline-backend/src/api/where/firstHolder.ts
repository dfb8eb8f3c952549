import { isError } from '@backstage/errors';
import type { App } from '../../model/apps';
import { parseSought } from '../../model/changes/parseSought';
import { findWhereabouts } from './findWhereabouts';
import type { WhereServices } from './types';

const DEADLINE_MS = 3_000;
const NO_ANSWER = [
  'NotFoundError',
  'InputError',
  'ConflictError',
  'ServiceUnavailableError',
];

/** For a search of the history: the first release that holds the commit or pull request, if the text is one and that can be told. */
export async function firstHolder(
  services: WhereServices,
  app: App,
  text: string,
): Promise<number | undefined> {
  // A short number alone is a release's.
  const sought = /^\d{1,6}$/.test(text.trim()) ? undefined : parseSought(text);
  if (!sought) return undefined;
  try {
    return (await findWhereabouts(services, app, sought, DEADLINE_MS)).release;
  } catch (error) {
    if (isError(error) && NO_ANSWER.includes(error.name)) return undefined;
    throw error;
  }
}
