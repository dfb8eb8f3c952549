/** What the commands that start a rollout share. */
export interface RolloutFlags {
  release?: number;
  reason?: string;
  takeOver?: boolean;
  wait?: boolean;
  timeout: number;
  json?: boolean;
}
