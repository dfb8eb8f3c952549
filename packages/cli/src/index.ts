export { run } from './run';
export type { Terminal } from './Terminal';
