import { splitImage } from '@throughline/backstage-plugin-spec';

/** An entry of a kustomization's `images`. To Kustomize, an empty field is none. */
export interface ImageEntry {
  name: string;
  newName: string;
  newTag: string;
  digest: string;
}

/** What Kustomize makes of an image in the manifests, and the entries that had a part in it. Each works on the last one's result. */
export function transformImage(
  entries: ImageEntry[],
  image: string,
): { image: string; through: number[] } {
  const through: number[] = [];
  let { repository, tag, digest } = splitImage(image);
  entries.forEach((entry, at) => {
    const names = [repository, joinImage(repository, tag)];
    if (!names.some(name => matches(entry.name, name))) return;
    through.push(at);
    repository = entry.newName || repository;
    if (entry.newTag || entry.digest) ({ newTag: tag, digest } = entry);
  });
  return { image: joinImage(repository, tag, digest), through };
}

export function joinImage(repository: string, tag = '', digest = ''): string {
  return `${repository}${tag && `:${tag}`}${digest && `@${digest}`}`;
}

/**
 * Kustomize takes a name for a regular expression. This follows `.`, `\.` and `.*`, which is what people write, and
 * takes the rest for text: an expression from a repo could take any time to run.
 */
function matches(pattern: string, name: string): boolean {
  if (pattern.length !== name.length && !/[*\\]/.test(pattern)) return false;
  let ends = new Set([0]);
  for (const token of pattern.match(/\.\*|\\\.|./g) ?? []) {
    const next = new Set<number>();
    if (token === '.*')
      for (let at = Math.min(...ends); at <= name.length; at++) next.add(at);
    else
      for (const at of ends)
        if (token === '.' ? at < name.length : token.at(-1) === name[at])
          next.add(at + 1);
    if (next.size === 0) return false;
    ends = next;
  }
  return ends.has(name.length);
}
