/** Slack refuses a whole message whose text is longer. */
const LONGEST = 3_000;
const ZERO_WIDTH_SPACE = '\u200b';

/**
 * Text that can neither mention anyone nor hide a link's address, in a chat that reads it as markup. Backstage's Slack
 * module escapes nothing, and the portal would show Slack's own escapes, so the text gets characters that look the same.
 */
export function inert(text: string): string {
  const lastClose = text.lastIndexOf('>');
  const safe = text
    .replace(/</g, (bracket, at: number) => (at < lastClose ? '＜' : bracket))
    // An address or an image's digest mentions nobody, and can still be copied.
    .replace(
      /(?<![a-z0-9])@(?=\S)|@(?=(?:here|channel|everyone)\b)/gi,
      `@${ZERO_WIDTH_SPACE}`,
    );
  return safe.length > LONGEST
    ? `${safe.slice(0, LONGEST - 1).replace(/\p{Cs}$/u, '')}…`
    : safe;
}
