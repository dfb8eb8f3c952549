export const isWildcard = (host: string): boolean => host.startsWith('*.');

/** The wildcards that cover a host, at any depth: nginx matches more labels than the one that Kubernetes promises. */
export function wildcardsOver(host: string): string[] {
  const labels = host.split('.');
  return labels
    .slice(1)
    .map((_, index) => ['*', ...labels.slice(index + 1)].join('.'))
    .filter(wildcard => wildcard !== host);
}

/** Finds, among many uses of hosts, those that could get a request for one host. */
export function indexByHost<T extends { host: string }>(
  uses: T[],
): (host: string) => T[] {
  const groups = Map.groupBy(
    uses.flatMap(use => groupsOf(use.host).map(group => ({ group, use }))),
    ({ group }) => group,
  );
  return host =>
    groupsOverlapping(host).flatMap(
      group => groups.get(group)?.map(({ use }) => use) ?? [],
    );
}

/** Where an index files a host. */
export function groupsOf(host: string): string[] {
  return [host, ...wildcardsOver(host).map(wildcard => `under ${wildcard}`)];
}

/** The groups that hold all hosts which overlap this one, and no others. */
export function groupsOverlapping(host: string): string[] {
  return [
    host,
    ...wildcardsOver(host),
    ...(isWildcard(host) ? [`under ${host}`] : []),
  ];
}
