import { isScalar, isSeq, visit, type Document } from 'yaml';
import { CHECK_LISTS } from '../checks/lists';
import { withRole, type FoundDocument } from '../documents/roles';
import { identify } from '../keptn/Scope';
import { quote, warning } from '../lint/finding';
import {
  explainInvalidName,
  hashText,
  isResourceName,
  shorten,
} from '../values/names';
import type { Rename } from './keptnDocuments';

/** Gives a name of our kind to each of Keptn's definitions that has dots or more than 63 characters. */
export function chooseNames(found: FoundDocument[]): Rename {
  const checks = withRole(
    found,
    'Task',
    'Evaluation',
    'KeptnTaskDefinition',
    'KeptnEvaluationDefinition',
  );
  const taken = new Set(checks.map(document => identify(document).name));
  const names = new Map<string, string>();
  for (const document of withRole(
    found,
    'KeptnTaskDefinition',
    'KeptnEvaluationDefinition',
  )) {
    const { name = '' } = identify(document);
    if (!isResourceName(name) || !explainInvalidName(name) || names.has(name))
      continue;
    const plain = name.replaceAll('.', '-');
    const chosen = shorten(
      taken.has(shorten(plain)) ? `${plain}-${hashText(name)}` : plain,
    );
    taken.add(chosen);
    names.set(name, chosen);
    document.add(
      warning(
        ['metadata', 'name'],
        `${quote(name)} becomes ${chosen}, because our names have no dots and at most 63 characters`,
        'Use the new name in any file that was not converted with it.',
      ),
    );
  }
  return name => names.get(name) ?? name;
}

/** Renames the checks that a document of ours lists or needs. */
export function renameInLists(target: Document, rename: Rename): void {
  const keys: unknown[] = ['needs', ...CHECK_LISTS.map(([key]) => key)];
  visit(target, {
    Pair(_, { key, value }) {
      if (!isScalar(key) || !keys.includes(key.value) || !isSeq(value)) return;
      for (const item of value.items)
        if (isScalar(item)) item.value = rename(String(item.value));
    },
  });
}
