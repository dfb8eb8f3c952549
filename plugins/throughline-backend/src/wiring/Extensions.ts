import type { BackendPluginRegistrationPoints } from '@backstage/backend-plugin-api';
import type {
  AuthenticationStrategy,
  KubernetesClustersSupplier,
} from '@backstage/plugin-kubernetes-node';
import {
  throughlineChecksExtensionPoint,
  throughlineClustersExtensionPoint,
  throughlineDriversExtensionPoint,
  throughlineMetricsExtensionPoint,
  throughlineMutatorsExtensionPoint,
  type CheckKind as ModuleCheckKind,
  type Driver,
  type ObjectMutator,
} from '@throughline/backstage-plugin-node';
import type { ProviderTypes } from '../metrics/MetricProviders';

/** What modules have added through the extension points. */
export class Extensions {
  readonly suppliers: KubernetesClustersSupplier[] = [];
  readonly authStrategies = new Map<string, AuthenticationStrategy>();
  readonly mutators: ObjectMutator[] = [];
  readonly providerTypes: ProviderTypes = new Map();

  readonly drivers: Driver[] = [];
  readonly checkKinds: Array<ModuleCheckKind<unknown, unknown>> = [];

  constructor(env: BackendPluginRegistrationPoints) {
    env.registerExtensionPoint(throughlineClustersExtensionPoint, {
      addClusterSupplier: supplier => void this.suppliers.push(supplier),
      addAuthStrategy: (name, strategy) =>
        void this.authStrategies.set(name, strategy),
    });
    env.registerExtensionPoint(throughlineDriversExtensionPoint, {
      addDriver: driver => void this.drivers.push(driver),
    });
    env.registerExtensionPoint(throughlineChecksExtensionPoint, {
      addCheckKind: kind => void this.checkKinds.push(kind),
    });
    env.registerExtensionPoint(throughlineMutatorsExtensionPoint, {
      addMutator: mutator => void this.mutators.push(mutator),
    });
    env.registerExtensionPoint(throughlineMetricsExtensionPoint, {
      addProviderType: (type, create) =>
        void this.providerTypes.set(type, create),
    });
  }
}
