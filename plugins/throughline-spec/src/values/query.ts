const PLACEHOLDER = /\{\{([^{}]*)\}\}/;

/** A query's text around its placeholders, and their names. `parts` has one more entry than `placeholders`. */
export function splitQuery(query: string): {
  parts: string[];
  placeholders: string[];
} {
  const pieces = query.split(PLACEHOLDER);
  return {
    parts: pieces.filter((_, index) => index % 2 === 0),
    placeholders: pieces
      .filter((_, index) => index % 2 === 1)
      .map(name => name.trim()),
  };
}
