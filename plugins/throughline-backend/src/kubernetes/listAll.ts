import type { ApiClient } from './ApiClient';

interface Page<T> {
  items: T[];
  metadata: { resourceVersion: string; continue?: string };
}

/** A whole collection, page by page, and the version that it is of. Only what `kept` gives of an item outlives its page. */
export async function listAll<T>(
  client: ApiClient,
  path: string,
  selectors: { labelSelector?: string; fieldSelector?: string } = {},
  kept: (item: T) => T = item => item,
): Promise<{ items: T[]; resourceVersion: string }> {
  const items: T[] = [];
  let page: Page<T> | undefined;
  do {
    page = await client.json<Page<T>>({
      path,
      query: { ...selectors, limit: 500, continue: page?.metadata.continue },
    });
    for (const item of page.items) items.push(kept(item));
  } while (page.metadata.continue);
  return { items, resourceVersion: page.metadata.resourceVersion };
}
