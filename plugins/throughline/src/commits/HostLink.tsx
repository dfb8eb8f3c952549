import { ExternalLink } from '../display/ExternalLink';

/** A link to a Git host or a ticket. Its words stay if the URL is not fit for a link. */
export function HostLink({
  url,
  children,
}: {
  url: string;
  children: string;
}): JSX.Element {
  return /^https?:\/\//i.test(url) ? (
    <ExternalLink url={url}>{children}</ExternalLink>
  ) : (
    <>{children}</>
  );
}
