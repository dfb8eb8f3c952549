import type { OutboxTable } from '../../../database/OutboxTable';

/** Renews a claim while its batch is being sent. The function that it returns stops that, and gives the claim's end. */
export function keepClaimed(
  {
    outbox,
    now,
    leaseMs,
  }: { outbox: OutboxTable; now(): number; leaseMs: number },
  ids: number[],
  firstEnd: number,
): () => Promise<number> {
  let end = Promise.resolve(firstEnd);
  const timer = setInterval(() => {
    end = end.then(until => {
      const next = now() + leaseMs;
      // A claim that runs out costs a second delivery at worst.
      return outbox.extend(ids, until, next).then(
        () => next,
        () => until,
      );
    });
  }, leaseMs / 4);
  return () => {
    clearInterval(timer);
    return end;
  };
}
