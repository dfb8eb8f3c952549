const MAX_LENGTH = 1024;
const PAGE = /\/(-|tree|blob|src\/(branch|commit|tag))\//;

/** Whether a URL has a user or a password, or a query, where tokens go too. */
export function mayHoldCredentials(url: string): boolean {
  return /^(https?:\/*[^/]*@|[^:]*:\/\/[^/@:]*:[^/]*@)|\?/i.test(url.trim());
}

/** Why a text is not the web URL of a repo, or undefined if it is one. */
export function explainInvalidOrigin(origin: string): string | undefined {
  if (origin.length > MAX_LENGTH)
    return `it is longer than ${MAX_LENGTH} characters`;
  if (mayHoldCredentials(origin))
    return "it must hold no user, password or query, since credentials come from the portal's integrations";
  if (!/^https?:\/\/[^/]/.test(origin))
    return 'it must start with https:// or http://';
  if (/[\s\\#]/.test(origin) || !URL.canParse(origin))
    return 'it is not a plain URL';
  const parts = new URL(origin).pathname.split('/').filter(Boolean);
  if (parts.length < 2) return 'it must name an owner and a repo';
  return PAGE.test(`/${parts.slice(2).join('/')}`)
    ? 'it names a page in a repo, and not the repo'
    : undefined;
}
