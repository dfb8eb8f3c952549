/** A text with its users and groups by name, for where the catalog cannot be asked: `group:default/payments` is `payments`. */
export function plainNames(text: string): string {
  return text.replace(
    /(?<![\w:/-])(?:user|group):(?:default\/|(?=[\w-]{1,63}\/))(?=\w)/gi,
    '',
  );
}
