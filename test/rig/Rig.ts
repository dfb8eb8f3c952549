import { grantAccess, rightsOf } from '@throughline/demo';
import { freePort, waitFor } from '@throughline/local-stack';
import { randomBytes } from 'node:crypto';
import { mkdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { FaultProxy } from './FaultProxy';
import { KubeClient } from './KubeClient';
import { entityOf, putFile } from './putFile';
import { Replica } from './Replica';
import { STAGES } from './stages';

/** Replicas on one PostgreSQL, which reach the cluster and a real catalog through proxies that can misbehave. */
export class Rig {
  readonly id = `r${randomBytes(3).toString('hex')}`;
  readonly dir: string;
  readonly kube: KubeClient;
  readonly cluster: FaultProxy;
  readonly replicas: Replica[] = [];
  catalog!: FaultProxy;
  readonly #token = randomBytes(16).toString('hex');
  #catalog?: Replica;
  #clusterToken = '';

  constructor(
    private readonly servers: {
      parent: string;
      kubeconfig: string;
      postgresUrl: string;
    },
  ) {
    this.dir = join(realpathSync(servers.parent), this.id);
    this.kube = new KubeClient(servers.kubeconfig);
    this.cluster = new FaultProxy(this.kube.server, this.kube.ca);
  }

  /** `sources`: each app's source annotation. */
  async start(sources: Record<string, string>) {
    mkdirSync(this.dir);
    const entities = join(this.dir, 'apps/catalog-info.yaml');
    putFile(
      entities,
      Object.entries(sources).map(([app, source]) => entityOf(app, source)),
    );
    await this.rotateToken();
    await this.cluster.start();
    this.cluster.intercept(({ headers }) =>
      headers.authorization === `Bearer ${this.#clusterToken}`
        ? undefined
        : { status: 401, body: { message: 'Unauthorized' } },
    );
    await this.kube.createNamespaces(
      Object.keys(sources).flatMap(app =>
        STAGES.map(stage => this.namespace(app, stage)),
      ),
    );

    this.#catalog = await new Replica('catalog', {
      dataDir: join(this.dir, 'catalog'),
      port: await freePort(),
      token: this.#token,
      config: {
        test: { catalog: true },
        catalog: {
          processingInterval: { hours: 1 },
          locations: [{ type: 'file', target: entities }],
        },
      },
    }).start();
    this.catalog = await new FaultProxy(this.#catalog.url).start();
    // The catalog would ask a replica for the key of a plugin's token, and that one may be dead.
    this.catalog.intercept(
      ({ headers }) => void (headers.authorization = `Bearer ${this.#token}`),
    );
    await waitFor('the catalog to have the apps', async () => {
      const found = await (
        await fetch(
          `${this.catalog.url}/api/catalog/entities?filter=kind=component`,
        )
      ).json();
      return found.length === Object.keys(sources).length;
    });
  }

  /** Not yet started. `throughline` and `more` are merged over the rig's settings, key by key. */
  async addReplica(name: string, throughline: object, more: object = {}) {
    const stage = (stageName: string, index: number) => ({
      name: stageName,
      after: STAGES.slice(0, index).slice(-1),
      cluster: 'local',
      namespace: this.namespace('{{ app }}', stageName),
      namespaceAccess: 'unclaimed',
    });
    const cluster = {
      name: 'local',
      url: `${this.cluster.url}/from/${name}`,
      authProvider: 'serviceAccount',
    };
    const replica = new Replica(name, {
      dataDir: join(this.dir, name),
      port: await freePort(),
      token: this.#token,
      postgres: { url: this.servers.postgresUrl, prefix: `${this.id}_` },
      config: {
        discovery: {
          endpoints: [
            {
              target: `${this.catalog.url}/api/{{pluginId}}`,
              plugins: ['catalog'],
            },
          ],
        },
        kubernetes: {
          clusterLocatorMethods: [{ type: 'config', clusters: [cluster] }],
        },
        throughline: {
          allowedSources: [`file:${this.dir}`],
          clusters: [{ name: 'local', tokenFile: join(this.dir, 'token') }],
          pipelines: {
            default: { stages: STAGES.map(stage) },
            single: { stages: [stage('dev', 0)] },
            observed: null,
          },
          notifications: false,
          ...throughline,
        },
        ...more,
      },
    });
    this.replicas.push(replica);
    return replica;
  }

  /** From now on the proxy refuses the token before, as the API server does one that has expired. */
  async rotateToken() {
    const token = await grantAccess(
      this.servers.kubeconfig,
      this.id,
      rightsOf(),
    );
    putFile(join(this.dir, 'token'), token);
    this.#clusterToken = token;
  }

  namespace(app: string, stage: string) {
    return `${this.id}-${app}-${stage}`;
  }

  fileOf(app: string, name: string) {
    return join(this.dir, 'apps', app, name);
  }

  async stop() {
    await Promise.all(
      [...this.replicas, this.#catalog].map(replica => replica?.stop()),
    );
    this.cluster.stop();
    this.catalog?.stop();
    this.kube.close();
  }
}
