import type { Delivery } from './types';

/** A delivery's title, with its name where that says more, as in "Release pull request shop/api". */
export function formatDelivery({ kind, title, name }: Delivery): string {
  if (name === kind) return title;
  return name.toLowerCase().startsWith(title.toLowerCase())
    ? title + name.slice(title.length)
    : `${title} ${name}`;
}
