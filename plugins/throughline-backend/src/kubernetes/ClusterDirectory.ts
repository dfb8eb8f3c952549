import type { AuthService } from '@backstage/backend-plugin-api';
import type {
  ClusterDetails,
  KubernetesClustersSupplier,
} from '@backstage/plugin-kubernetes-node';
import type { WriteCredential } from '../config/settings';
import { Outage } from '../model/errors/Outage';
import {
  accessByKubeconfig,
  accessByStrategy,
  accessByTokenFile,
  type AccessProvider,
  type Strategies,
} from './access';
import { withWriteCredential } from './configuredClusters';

export interface ClusterDirectoryOptions {
  configured: ClusterDetails[];
  writeCredentials: WriteCredential[];
  suppliers: KubernetesClustersSupplier[];
  strategies: Strategies;
  auth: AuthService;
}

/** Finds, by a cluster's name, how to reach it. */
export class ClusterDirectory {
  constructor(private readonly options: ClusterDirectoryOptions) {}

  /** Whether the name can ever be found. */
  mayKnow(name: string): boolean {
    const { configured, suppliers } = this.options;
    return (
      suppliers.length > 0 ||
      configured.some(cluster => cluster.name === name) ||
      Boolean(this.#write(name)?.kubeconfig)
    );
  }

  /** Throws at once for whatever can be known from the settings alone. */
  accessTo(name: string): AccessProvider {
    if (!this.mayKnow(name)) throw this.#unknown(name);
    const write = this.#write(name);
    if (write?.kubeconfig)
      return accessByKubeconfig(write.kubeconfig, write.context);
    const configured = this.options.configured.find(
      cluster => cluster.name === name,
    );
    if (configured) return this.#accessTo(configured);
    // Asked again with each new credential, so that a supplied cluster may move.
    return async () => this.#accessTo(await this.#supplied(name))();
  }

  #write(name: string): WriteCredential | undefined {
    return this.options.writeCredentials.find(
      credential => credential.name === name,
    );
  }

  #accessTo(cluster: ClusterDetails): AccessProvider {
    const write = this.#write(cluster.name);
    return write?.tokenFile
      ? accessByTokenFile(cluster, write.tokenFile)
      : accessByStrategy(
          withWriteCredential(cluster, write),
          this.options.strategies,
        );
  }

  async #supplied(name: string): Promise<ClusterDetails> {
    const credentials = await this.options.auth.getOwnServiceCredentials();
    for (const supplier of this.options.suppliers) {
      const found = (await supplier.getClusters({ credentials })).find(
        cluster => cluster.name === name,
      );
      if (found) return found;
    }
    throw this.#unknown(name);
  }

  #unknown(name: string): Error {
    const known =
      this.options.configured.map(cluster => cluster.name).join(', ') || 'none';
    return new Outage(
      `A stage uses cluster "${name}", which is not known. Add it to a "config" entry of kubernetes.clusterLocatorMethods (now: ${known}).`,
    );
  }
}
