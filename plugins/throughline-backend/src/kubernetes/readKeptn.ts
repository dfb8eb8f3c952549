import { readKeptnResources } from '@throughline/backstage-plugin-spec';
import { hasCode, unlessMissing } from '../model/errors/KubernetesError';
import type { ApiClient } from './ApiClient';
import { listAll } from './listAll';

export type KeptnReading = ReturnType<typeof readKeptnResources>;

interface Whereabouts {
  app: string;
  namespace: string;
  keptnNamespace: string;
}

interface Resource {
  spec?: {
    objectives?: Array<{ keptnMetricRef?: { namespace?: string } } | null>;
  };
}

/**
 * What Keptn's resources say of an app, in a cluster that has their CRDs. They are read when a rollout is cut,
 * and not watched: as with any context, a later change applies from the next rollout.
 */
export async function readKeptn(
  client: ApiClient,
  options: Whereabouts,
): Promise<KeptnReading> {
  const { reading, forbidden } = await readPermitted(client, options);
  if (forbidden.length > 0)
    reading.warnings.push(
      `Keptn's resources were not all read. Throughline needs the right to list ${forbidden.join(', ')}`,
    );
  return reading;
}

/** `forbidden`: what the credential may not list, such as "keptnapps in shop-dev". */
export async function readPermitted(
  client: ApiClient,
  options: Whereabouts,
): Promise<{ reading: KeptnReading; forbidden: string[] }> {
  const forbidden = new Set<string>();
  const readGroup = async (
    group: string,
    wanted: Record<string, string[]>,
  ): Promise<Resource[]> => {
    const served = await unlessMissing(
      client.json<{ preferredVersion: { groupVersion: string } }>({
        path: `/apis/${group}`,
      }),
    );
    if (!served) return [];
    const apiVersion = served.preferredVersion.groupVersion;
    const lists = Object.entries(wanted).flatMap(([kind, namespaces]) =>
      [...new Set(namespaces)].map(async namespace => {
        const plural = `${kind.toLowerCase()}s`;
        try {
          const path = `/apis/${apiVersion}/namespaces/${encodeURIComponent(namespace)}/${plural}`;
          return (await listAll<Resource>(client, path)).items.map(item => ({
            ...item,
            apiVersion,
            kind,
          }));
        } catch (error) {
          if (hasCode(error, 403)) forbidden.add(`${plural} in ${namespace}`);
          else if (!hasCode(error, 404)) throw error;
          return [];
        }
      }),
    );
    return (await Promise.all(lists)).flat();
  };

  const own = [options.namespace];
  const both = [options.namespace, options.keptnNamespace];
  const lifecycle = await readGroup('lifecycle.keptn.sh', {
    KeptnApp: own,
    KeptnAppContext: own,
    KeptnTaskDefinition: both,
    KeptnEvaluationDefinition: both,
  });
  const objectives = lifecycle.flatMap(({ spec }) =>
    Array.isArray(spec?.objectives) ? spec.objectives : [],
  );
  const named = objectives.flatMap(
    objective => objective?.keptnMetricRef?.namespace || [],
  );
  const metrics =
    objectives.length > 0
      ? await readGroup('metrics.keptn.sh', {
          KeptnMetric: [...both, ...named],
          KeptnMetricsProvider: [...both, ...named],
        })
      : [];

  return {
    reading: readKeptnResources([...lifecycle, ...metrics], options),
    forbidden: [...forbidden].sort(),
  };
}
