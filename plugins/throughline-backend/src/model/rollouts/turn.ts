/** What the loop lends to whatever acts in a stage's turn. */
export interface Turn {
  now: number;
  /** Call it right before a write. It throws `Overtaken` if anything else has changed the stage since this turn began. */
  confirm(): Promise<void>;
  /** Gives the stage another turn. */
  wake(): void;
  /**
   * Runs a slow call beside the loop's workers, and gives undefined until it has ended. The stage then gets another turn, in
   * which the same call with the same key gives the result, or throws the error, once.
   */
  inBackground<T>(
    key: string,
    work: () => Promise<T>,
  ): { value: T } | undefined;
}
