import { sumUp } from '../../dora/combine';
import type { DoraReading } from './DoraCache';

interface Series {
  labels: { app?: string; stage: string };
  measures: Partial<ReturnType<typeof sumUp>>;
}

/** One for each stage of each app. If that would be more than `most`, one for each stage's name. */
export function doraSeries(
  { apps, isWhole }: DoraReading,
  most: number,
): Series[] {
  // Until then a sum would be wrong, and a large fleet would pass for a small one.
  if (!isWhole) return [];
  const each = [...apps].flatMap(([app, { stages }]) =>
    stages.map(measures => ({
      labels: { app, stage: measures.name },
      measures,
    })),
  );
  if (each.length <= most) return each;
  return [...Map.groupBy(each, ({ labels }) => labels.stage)].map(
    ([stage, all]) => ({
      labels: { stage },
      measures: sumUp(all.map(({ measures }) => measures)),
    }),
  );
}
