/** For text from a user or a cluster, which could otherwise pose as a line of ours, steer a terminal, or turn the text around it. */
export function oneLine(text: string): string {
  return text.replace(/[\p{Cc}\p{Zl}\p{Zp}\u202a-\u202e\u2066-\u2069]+/gu, ' ');
}
