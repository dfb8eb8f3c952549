import type { JsonObject } from '@backstage/types';
import { configurationNameOf } from '../../values/configurationName';
import { shorten } from '../../values/names';
import { checkAllowed } from '../allowed';
import type { Rendering } from '../manifest';
import type { SecretProvider } from './secretProviders';
import { toEnv } from './variables';

/** How configuration and secrets reach the app's container. */
export interface Storage {
  volumes: JsonObject[];
  volumeMounts: JsonObject[];
  envFrom: JsonObject[];
  initContainers: JsonObject[];
}

export function renderStorage(
  rendering: Rendering,
  providers: SecretProvider[],
): Storage {
  const { name, settings, platform, fiaas } = rendering;
  const own = configurationNameOf(rendering.workload);
  const folder = fiaas ? 'fiaas' : 'throughline';
  const prefix = fiaas ? `${shorten(name, 56)}-` : '';
  const emptyDir = platform.inMemoryEmptyDirs ? { medium: 'Memory' } : {};
  const secret = {
    name: `${prefix}secret`,
    mountPath: `/var/run/secrets/${folder}/`,
  };
  const config = {
    name: `${prefix}config`,
    mountPath: `/var/run/config/${folder}/`,
    readOnly: true,
  };
  const tmp = { name: 'tmp', mountPath: '/tmp' };

  const shared = settings.configMaps.map((map, index) => {
    checkAllowed(rendering, 'configMaps', {
      path: ['config_maps', index],
      name: map.name,
    });
    return {
      ...map,
      volume: `config-map-${index + 1}`,
      source: { name: map.name, optional: map.optional },
    };
  });
  const mounted = shared.filter(({ mount }) => mount);
  const isNative = providers.length === 0;

  return {
    volumes: [
      {
        name: secret.name,
        ...(isNative
          ? { secret: { secretName: own, optional: true } }
          : { emptyDir }),
      },
      ...providers.map(({ container, configMap }) => ({
        name: `${container}-config`,
        configMap: { name: configMap, optional: true },
      })),
      { name: config.name, configMap: { name: own, optional: true } },
      { name: tmp.name, emptyDir },
      ...mounted.map(({ volume, source }) => ({
        name: volume,
        configMap: source,
      })),
    ],
    volumeMounts: [
      { ...secret, readOnly: true },
      config,
      tmp,
      ...mounted.map(map => ({
        name: map.volume,
        mountPath: `/var/run/config-maps/${map.name}/`,
        readOnly: true,
      })),
    ],
    // The last source of a variable wins, and the workload's own are more specific than shared ones.
    envFrom: [
      ...shared
        .filter(({ env }) => env)
        .map(({ source }) => ({ configMapRef: source })),
      { configMapRef: { name: own, optional: true } },
      ...(isNative && settings.secrets_in_environment
        ? [{ secretRef: { name: own, optional: true } }]
        : []),
    ],
    initContainers: providers.map(
      ({ container, image, configMap, parameters }) => ({
        name: container,
        image,
        imagePullPolicy: 'IfNotPresent',
        env: toEnv(Object.entries({ ...parameters, K8S_DEPLOYMENT: own })),
        envFrom: [{ configMapRef: { name: configMap, optional: true } }],
        volumeMounts: [
          secret,
          {
            name: `${container}-config`,
            mountPath: `/var/run/config/${configMap}/`,
            readOnly: true,
          },
          config,
          tmp,
        ],
      }),
    ),
  };
}
