type Named = { name: string };

/** A driver is registered in two halves. One that lacks a half must fail the start, not a rollout. */
export function assertDriversWhole(
  definitions: Named[],
  runtimes: Named[],
): void {
  const cannotRun = firstUnmatched(definitions, runtimes);
  if (cannotRun)
    throw new Error(
      `The driver "${cannotRun.name}" has a definition but no runtime. Add a DriverRuntime of that name in wiring/createRegistries.ts.`,
    );
  const cannotBeChosen = firstUnmatched(runtimes, definitions);
  if (cannotBeChosen)
    throw new Error(
      `The driver "${cannotBeChosen.name}" has a runtime but no definition. Add a DriverDefinition of that name in wiring/builtIn.ts.`,
    );
}

function firstUnmatched(halves: Named[], others: Named[]): Named | undefined {
  return halves.find(({ name }) => !others.some(other => other.name === name));
}
