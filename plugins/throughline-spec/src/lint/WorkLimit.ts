/** How many mistakes of one kind are compared with every known name, for a "did you mean". */
export const MAX_SUGGESTIONS = 20;

/** Counts costly work down, so that a source with thousands of mistakes costs no more for each than one with a few. */
export class WorkLimit {
  constructor(private left: number) {}

  get isSpent(): boolean {
    return this.left <= 0;
  }

  /** False once all is spent. */
  take(): boolean {
    return this.left-- > 0;
  }
}
