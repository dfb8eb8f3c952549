import { InputError } from '@backstage/errors';
import {
  appReadPermission,
  type Changes,
  type FleetWhereabouts,
  type Whereabouts,
} from '@throughline/backstage-plugin-common';
import { parseSought, type Sought } from '../../model/changes/parseSought';
import type { Listing, Operation } from '../routes';
import { findInFleet } from '../where/findInFleet';
import { findWhereabouts } from '../where/findWhereabouts';
import type { WhereServices } from '../where/types';
import { changesView } from './changesView';
import { chooseSides } from './chooseSides';

const WAIT_MS = 5_000;

/** The operations on commits, by the OpenAPI document's ids. */
export function changesOperations(
  services: WhereServices,
): Record<string, Operation | Listing> {
  const { changes } = services;
  return {
    getChanges: {
      permission: appReadPermission,
      handle: async ({ app, query }): Promise<Changes> =>
        changesView(
          await changes.read(await chooseSides(services, app, query), WAIT_MS),
          changes.findTickets,
        ),
    },
    findCommit: {
      permission: appReadPermission,
      handle: ({ app, query }): Promise<Whereabouts> =>
        findWhereabouts(services, app, soughtIn(query)),
    },
    findCommitInFleet: {
      list: ({ query, visible }): Promise<FleetWhereabouts> =>
        findInFleet(services, soughtIn(query), visible),
    },
  };
}

function soughtIn({ q }: Record<string, unknown>): Sought {
  const sought = parseSought(String(q));
  if (sought) return sought;
  throw new InputError(
    "That is neither a commit nor a pull request. Give at least 7 characters of a commit's id, a pull request's number such as #12, or the URL of either.",
  );
}
