/** A state and its reason as one text. A reason such as "Aborted by guest" names the state itself. */
export function formatOutcome({
  state,
  reason,
}: {
  state: string;
  reason: string;
}): string {
  return reason.startsWith(`${state} by `) ? reason : `${state}. ${reason}`;
}
