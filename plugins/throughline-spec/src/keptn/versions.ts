import type { SourceDocument } from '../documents/SourceDocument';

function versionOf(document: SourceDocument): string {
  return String(document.at(['apiVersion'])?.value).split('/')[1] ?? '';
}

/** Whether its version is from before KeptnAppContext: a KeptnApp then has the checks, and a task has `function`. */
export function isAlpha(document: SourceDocument): boolean {
  return versionOf(document).startsWith('v1alpha');
}

/** Whether its version is from before objectives referred to metrics. */
export function isEarlyAlpha(document: SourceDocument): boolean {
  return ['v1alpha1', 'v1alpha2'].includes(versionOf(document));
}
