/** The stage changed under a step. The step's findings are dropped and the stage is loaded again. */
export class Overtaken extends Error {
  readonly name = 'Overtaken';
}
