import type { AuthService } from '@backstage/backend-plugin-api';
import {
  RELATION_CHILD_OF,
  RELATION_MEMBER_OF,
} from '@backstage/catalog-model';
import { ServiceUnavailableError } from '@backstage/errors';
import type { CatalogService } from '@backstage/plugin-catalog-node';
import { messageOf } from '../runtime/messageOf';
import { withDeadline } from '../runtime/withDeadline';

const DEADLINE_MS = 15_000;

/** Asks the catalog, not the caller's token: that may be an hour old, and leaves out parent groups. */
export class Memberships {
  constructor(
    private readonly catalog: CatalogService,
    private readonly auth: AuthService,
  ) {}

  /** The user's groups, and all above them. None for a service. */
  async of(caller: string): Promise<string[]> {
    if (!caller.startsWith('user:')) return [];
    try {
      return await withDeadline(
        'The catalog',
        DEADLINE_MS,
        this.#climb(caller),
      );
    } catch (error) {
      throw new ServiceUnavailableError(
        `The groups of ${caller} cannot be looked up: ${messageOf(error)}. Try again.`,
      );
    }
  }

  async #climb(user: string): Promise<string[]> {
    const credentials = await this.auth.getOwnServiceCredentials();
    const groups = new Set<string>();
    let entityRefs = [user];
    while (entityRefs.length > 0) {
      const { items } = await this.catalog.getEntitiesByRefs(
        { entityRefs, fields: ['relations'] },
        { credentials },
      );
      entityRefs = items
        .flatMap(entity => entity?.relations ?? [])
        .filter(
          ({ type, targetRef }) =>
            [RELATION_MEMBER_OF, RELATION_CHILD_OF].includes(type) &&
            !groups.has(targetRef),
        )
        .map(({ targetRef }) => targetRef);
      for (const ref of entityRefs) groups.add(ref);
    }
    return [...groups];
  }
}
