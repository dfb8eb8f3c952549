import type { DoctorFinding } from '@throughline/backstage-plugin-common';
import type { Store } from '../../database/Store';
import { isWatched, type App } from '../../model/apps';
import type { ImageRegistries } from '../../registries/ImageRegistries';
import { toProblem } from '../../registries/toProblem';
import { followsView } from '../followsView';

const area = 'registries';

/** Asks each listed registry once. What apps follow is told from the last listings, since asking again could use up a quota. */
export async function examineRegistries(
  {
    store,
    imageRegistries,
  }: { store: Store; imageRegistries: ImageRegistries },
  apps: App[],
): Promise<DoctorFinding[]> {
  const probes = imageRegistries
    .probes()
    .map(async ({ url, probe }): Promise<DoctorFinding> => {
      try {
        await probe();
        return { area, status: 'ok', message: `${url} answers.` };
      } catch (error) {
        const { message, fix } = toProblem(`${url} cannot be used`, error);
        return { area, status: 'error', message, fix };
      }
    });
  const following = apps.filter(
    app => isWatched(app) && app.source.subscriptions,
  );
  const states = following.length > 0 ? await store.following.all() : undefined;
  const troubles = following.flatMap(app =>
    (followsView(app, states?.get(app.name)) ?? []).flatMap(
      ({ problem }): DoctorFinding[] =>
        problem
          ? [
              {
                area,
                status: problem.severity,
                message: `${app.name}: ${problem.message}`,
                fix: problem.fix,
              },
            ]
          : [],
    ),
  );
  return [...(await Promise.all(probes)), ...troubles];
}
