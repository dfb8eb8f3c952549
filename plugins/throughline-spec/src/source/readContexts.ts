import type { StatedContext } from '../context/appContext';
import type { FoundDocument } from '../documents/roles';
import { appContextDocument } from '../formats/context';
import { readKeptnContext } from '../keptn/app';

/** Reads a source's contexts, in our format and in Keptn's. */
export function readContexts(found: FoundDocument[]): StatedContext[] {
  return found.flatMap(({ role, document }) => {
    if (role === 'KeptnAppContext') return readKeptnContext(document);
    if (role !== 'AppContext') return [];
    const { metadata, spec = {} } = document.read(appContextDocument);
    return { name: metadata?.name, document, stated: spec };
  });
}
