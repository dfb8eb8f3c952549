import type { AppListing } from '../../database/fleet/AppListing';

/** To one owner's apps, and to those with the text in their names, as far as the request asks for either. */
export function narrow(
  listing: AppListing,
  { owner, q }: { owner?: unknown; q?: unknown },
): AppListing {
  const text = typeof q === 'string' ? q.trim() : '';
  const owned =
    typeof owner === 'string'
      ? listing.where({ key: 'owner', values: [owner.toLowerCase()] })
      : listing;
  return text ? owned.where({ nameIncludes: text }) : owned;
}
