/** The same text for each way to write one repo's URL. Claims store it: keep it stable. */
export function repoKey(url: string): string {
  if (!URL.canParse(url)) return url;
  const { host, pathname } = new URL(url);
  return `${host}${pathname.replace(/(?<!\/)\/+$/, '').replace(/\.git$/, '')}`.toLowerCase();
}
