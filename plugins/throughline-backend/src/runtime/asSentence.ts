/** A cause that reads as part of a step's reason, made to stand alone as a problem's fix. */
export function asSentence(cause: string): string {
  return `${cause[0].toUpperCase()}${cause.slice(1)}.`;
}
