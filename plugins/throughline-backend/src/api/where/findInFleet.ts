import { isError } from '@backstage/errors';
import type { FleetWhereabouts } from '@throughline/backstage-plugin-common';
import type { AppListing } from '../../database/fleet/AppListing';
import type { Sought } from '../../model/changes/parseSought';
import { findWhereabouts } from './findWhereabouts';
import type { WhereServices } from './types';

const LISTED = 20;
const DEADLINE_MS = 10_000;
const EXPECTED = ['InputError', 'ConflictError', 'ServiceUnavailableError'];

/** An id or a number finds the apps whose releases brought it. A URL names the repo, and so finds any commit. */
export async function findInFleet(
  services: WhereServices,
  sought: Sought,
  visible: () => Promise<AppListing>,
): Promise<FleetWhereabouts> {
  const { store } = services;
  const names = await (sought.repo
    ? store.commitRanges.appsOf(sought.repo)
    : store.releaseCommits.appsWith(sought));
  const apps = await (await visible()).named(names).apps({ limit: LISTED + 1 });
  const items = await Promise.all(
    apps.slice(0, LISTED).map(async app => {
      const { ref: entityRef, missing: entityMissing } = app.entity;
      const item = { app: app.name, entityRef, entityMissing };
      try {
        const found = await findWhereabouts(services, app, sought, DEADLINE_MS);
        return [{ ...item, found }];
      } catch (error) {
        if (!isError(error)) throw error;
        if (error.name === 'NotFoundError') return [];
        if (!EXPECTED.includes(error.name)) throw error;
        return [{ ...item, problem: error.message }];
      }
    }),
  );
  return { items: items.flat(), more: apps.length > LISTED };
}
