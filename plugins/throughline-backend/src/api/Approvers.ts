import type { AuthService } from '@backstage/backend-plugin-api';
import {
  RELATION_CHILD_OF,
  RELATION_MEMBER_OF,
  type Entity,
  type UserEntity,
} from '@backstage/catalog-model';
import { ServiceUnavailableError } from '@backstage/errors';
import type { CatalogService } from '@backstage/plugin-catalog-node';
import type { Approver } from '../engine/promotion/verdicts';
import { aliasesOf } from '../model/changes/authors';
import type { Person } from '../model/changes/types';
import { messageOf } from '../runtime/messageOf';
import { withDeadline } from '../runtime/withDeadline';

const DEADLINE_MS = 15_000;
const FIELDS = [
  'relations',
  'metadata.name',
  'metadata.annotations',
  'spec.profile',
];

/** Asks the catalog, not the caller's token: that may be an hour old, and leaves out parent groups. */
export class Approvers {
  constructor(
    private readonly catalog: CatalogService,
    private readonly auth: AuthService,
  ) {}

  /** A service is in no group. */
  async of(caller: string): Promise<Approver> {
    if (!caller.startsWith('user:')) return { by: caller, memberOf: [] };
    try {
      return await withDeadline('The catalog', DEADLINE_MS, this.#read(caller));
    } catch (error) {
      throw new ServiceUnavailableError(
        `The groups of ${caller} cannot be looked up: ${messageOf(error)}. Try again.`,
      );
    }
  }

  async #read(by: string): Promise<Approver> {
    const credentials = await this.auth.getOwnServiceCredentials();
    const get = async (entityRefs: string[], fields: string[]) =>
      (
        await this.catalog.getEntitiesByRefs(
          { entityRefs, fields },
          { credentials },
        )
      ).items;
    const groups = new Set<string>();
    const [user] = await get([by], FIELDS);
    for (let entities = [user]; entities.length > 0;) {
      const refs = entities
        .flatMap(entity => entity?.relations ?? [])
        .filter(
          ({ type, targetRef }) =>
            [RELATION_MEMBER_OF, RELATION_CHILD_OF].includes(type) &&
            !groups.has(targetRef),
        )
        .map(({ targetRef }) => targetRef);
      for (const ref of refs) groups.add(ref);
      entities = refs.length > 0 ? await get(refs, ['relations']) : [];
    }
    return { by, memberOf: [...groups], aliases: user && userAliases(user) };
  }
}

/** Undefined if it has only names, which a commit need not share. */
export function userAliases({ metadata, spec }: Entity): string[] | undefined {
  const { displayName, email } =
    (spec as UserEntity['spec'] | undefined)?.profile ?? {};
  const stated = Object.entries(metadata?.annotations ?? {}).flatMap(
    ([key, value]): Person[] => {
      if (key.endsWith('/email')) return [{ email: value }];
      // GitLab's provider writes the URL of the user's page.
      return key.endsWith('/user-login')
        ? [{ login: value.split('/').at(-1) }]
        : [];
    },
  );
  if (!email && stated.length === 0) return undefined;
  const own = { name: displayName, email, login: metadata.name };
  return [...new Set([own, ...stated].flatMap(aliasesOf))];
}
