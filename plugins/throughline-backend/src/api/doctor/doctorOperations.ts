import type { Config } from '@backstage/config';
import {
  doctorReadPermission,
  type DoctorReport,
  type LoopHealth,
  type Problem,
} from '@throughline/backstage-plugin-common';
import type { ImageRegistries } from '../../registries/ImageRegistries';
import type { Telemetry } from '../../reporting/telemetry/Telemetry';
import { SCOPE } from '../../runtime/version';
import type { Listing } from '../routes';
import { examineClusters, type ClusterServices } from './examineClusters';
import { examineCollector } from './examineCollector';
import { examineConfig } from './examineConfig';
import { examineSealing } from './examineSealing';
import { examinePrograms } from './examinePrograms';
import { examineRegistries } from './examineRegistries';
import { examineSources } from './examineSources';

export interface DoctorServices extends ClusterServices {
  config: Config;
  /** What is wrong with the database. */
  storage?: Problem;
  telemetry: Telemetry;
  imageRegistries: ImageRegistries;
  loopHealth(): LoopHealth;
}

export function doctorOperations(
  services: DoctorServices,
): Record<string, Listing> {
  return {
    getDoctorReport: {
      async list({ caller, visible }): Promise<DoctorReport> {
        await caller.requireOverall(doctorReadPermission);
        const apps = await (await visible()).apps();
        const { settings, store } = services;
        const [programs, clusters, registries, collector] = await Promise.all([
          examinePrograms(
            settings.manifests.programs,
            apps.map(({ name }) => name),
            async app =>
              (await store.releases.newest(app))?.snapshot.definition.manifests,
          ),
          examineClusters(services, apps),
          examineRegistries(services, apps),
          examineCollector(services.telemetry),
        ]);
        return {
          version: SCOPE.version,
          findings: [
            ...examineConfig(services, services.loopHealth()),
            examineSealing(
              services.store.sealer,
              services.settings.manifests.encryptionKeys.length,
            ),
            ...programs,
            ...clusters,
            ...examineSources(apps),
            ...registries,
            collector,
          ],
        };
      },
    },
  };
}
