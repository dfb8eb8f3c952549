import { explainInvalidOrigin } from '@throughline/backstage-plugin-spec';
import { repoKey } from '../../../model/repoKey';
import type { Provenance } from '../../../registries/readProvenance';
import { isAllowed } from '../../../sources/allowedSources';
import { COMMIT_PATTERN } from '../../../sources/readRepo';

export interface Expected {
  /** What the workload's file states. */
  origin?: string;
  /** What the request states. */
  commit?: string;
  sourceRepo?: string;
  allowedSources: string[];
}

/** Labels are inherited from base images, and third parties' images have their own, so only some are believed. */
export function acceptProvenance(
  { source = '', revision = '' }: Provenance,
  expected: Expected,
): { origin: string; commit?: string } | undefined {
  const url = webUrlOf(source);
  if (!url) return undefined;
  const known = expected.origin ?? expected.sourceRepo;
  const isKnown = known !== undefined && repoKey(known) === repoKey(url);
  if (!isKnown && (expected.origin || !isAllowed(url, expected.allowedSources)))
    return undefined;

  // Flux writes BRANCH@sha1:COMMIT.
  const said = revision.trim().toLowerCase().split('@sha1:').at(-1) ?? '';
  const commit = COMMIT_PATTERN.test(said) ? said : undefined;
  const stated = expected.commit;
  // A request's commit is in the source's repo, unless the image bears it out.
  const agrees =
    !stated ||
    (commit && (commit.startsWith(stated) || stated.startsWith(commit)));
  if (!isKnown && !agrees) return undefined;
  return { origin: isKnown ? known : url, commit: stated ?? commit };
}

/** Builders copy the remote of their checkout, which may be for SSH, or hold CI's token. */
function webUrlOf(source: string): string | undefined {
  const text = source
    .trim()
    .replace(/^git\+/, '')
    .replace(/^[\w.-]+@([\w.-]+):(?!\/)/, 'https://$1/')
    .replace(/^(?:ssh|git):\/\/(?:[^/@]+@)?([\w.-]+)(?::\d+)?/, 'https://$1');
  if (!URL.canParse(text)) return undefined;
  const { protocol, host, pathname } = new URL(text);
  const path = pathname.split('/').filter(Boolean).join('/');
  const url = `${protocol}//${host}/${path.replace(/\.git$/, '')}`;
  return explainInvalidOrigin(url) ? undefined : url;
}
