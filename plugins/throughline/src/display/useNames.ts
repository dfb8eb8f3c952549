import { useApiHolder } from '@backstage/frontend-plugin-api';
import {
  defaultEntityPresentation,
  entityPresentationApiRef,
} from '@backstage/plugin-catalog-react';
import { useCallback, useState } from 'react';

/**
 * A ref ends in a letter or a digit, so a full stop after it is the sentence's.
 * One in quotes or after `=` is a value to type, and stays.
 */
const REF = /(?<![\w"`=/:-])(?:user|group):[a-z\d-]+\/[\w.@+-]*[a-z\d]/gi;

/** Gives a text with each user and group in it by name. The text may be a ref alone. */
export type WithNames = (text: string) => string;

/**
 * Names users and groups as the rest of the portal does. Until the catalog answers, and if it has no such entity,
 * the name is the one in the ref. Where the text is a child of an element, `Named` is shorter.
 */
export function useNames(): WithNames {
  // A portal on the older frontend system has this API only with the catalog's plugin.
  const presentation = useApiHolder().get(entityPresentationApiRef);
  const [asked] = useState(() => new Map<string, string>());
  const [answered, setAnswered] = useState<Record<string, string>>({});

  return useCallback(
    text => {
      const nameOf = (ref: string): string => {
        const known = answered[ref] ?? asked.get(ref);
        if (known !== undefined) return known;
        const found = presentation?.forEntity(ref);
        const first = (found?.snapshot ?? defaultEntityPresentation(ref))
          .primaryTitle;
        asked.set(ref, first);
        void found?.promise.then(({ primaryTitle }) => {
          if (primaryTitle !== first)
            setAnswered(names => ({ ...names, [ref]: primaryTitle }));
        });
        return first;
      };
      return text.replace(REF, nameOf);
    },
    [presentation, asked, answered],
  );
}
