/** Gives each item its turn, whatever became of those before it, and then throws the first error. */
export async function forEachAnyway<T>(
  items: T[],
  work: (item: T) => Promise<unknown>,
): Promise<void> {
  const errors: unknown[] = [];
  for (const item of items) await work(item).catch(error => errors.push(error));
  if (errors.length > 0) throw errors[0];
}
