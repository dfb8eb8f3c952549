const SHOWN = 3;

export function formatAuthors(authors: string[]): string {
  const others = authors.length - SHOWN;
  const shown = authors.slice(0, SHOWN).join(', ');
  return others > 0 ? `${shown} and ${others} more` : shown;
}
