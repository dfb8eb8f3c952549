import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

/**
 * A file's text, decoded as the Encoding Standard says: by its byte order mark, and otherwise as UTF-8. Bytes that are not
 * text become U+FFFD, so this is for reading, not for writing back.
 *
 * @public
 */
export function decodeText(content: Uint8Array | string): string {
  return typeof content === 'string' ? content : legacyHookDecode(content);
}

/** A file's text with `\n` line ends, whichever editor saved it. */
export function decode(content: Uint8Array | string): string {
  // Joining files leaves byte order marks at the start of later lines too.
  return decodeText(content)
    .replace(/\r\n?/g, '\n')
    .replace(/(^|\n)\uFEFF+/g, '$1');
}

/**
 * The line end that new lines in a text should have: that of its first line.
 *
 * @public
 */
export function lineEndOf(text: string): string {
  return /\r?\n/.exec(text)?.[0] ?? '\n';
}
