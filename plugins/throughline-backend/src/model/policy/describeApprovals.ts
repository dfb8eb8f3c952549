/** Such as "Needs 1 approval from group:default/payments". `given`: how many count already. */
export function describeApprovals(
  groups: string[],
  count: number,
  given = 0,
): string {
  const left = count - given;
  const from = groups.join(' or ') || "the app's owner, but the app has none";
  const progress = given > 0 ? ` (${given} of ${count} given)` : '';
  return `Needs ${left}${given > 0 ? ' more' : ''} approval${left === 1 ? '' : 's'} from ${from}${progress}`;
}
