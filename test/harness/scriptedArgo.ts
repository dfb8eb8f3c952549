import { clusterConfig } from '@throughline/demo';
import { waitFor } from '@throughline/local-stack';
import { createHash } from 'node:crypto';
import { Agent, request } from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { installCrd, KUBECONFIG, kubectlIn } from './cluster';

const API_VERSION = 'argoproj.io/v1alpha1';
const REFRESH = 'argocd.argoproj.io/refresh';

/** Argo CD's own CRD where THROUGHLINE_TEST_ARGOCD_CRD names its file. Neither has a status subresource. */
async function installArgoCrds() {
  const real = process.env.THROUGHLINE_TEST_ARGOCD_CRD;
  const kubectl = kubectlIn('default');
  await installCrd(API_VERSION, 'ApplicationSet', 'applicationsets');
  if (!real) await installCrd(API_VERSION, 'Application', 'applications');
  else await kubectl.run('apply', '--server-side', `--filename=${real}`);
  await waitFor('Applications to be served', () =>
    kubectl.list('applications.argoproj.io'),
  );
}

export interface Script {
  /** `everything`: its status goes stale. `sync`: an operation stays Running. */
  hold?: 'everything' | 'sync';
  /** Each sync fails with this message. */
  fail?: string;
  /** Each request is thrown away. */
  drop?: boolean;
  /** In place of `fromValues`, such as a checkout of a real repo. */
  render?(sources: any[]): Promise<{ objects: any[]; revisions: string[] }>;
}

/**
 * A stand-in for Argo CD's application controller, for the Applications of one namespace. It follows the
 * protocol of operations, refreshes and status, and really applies Deployments. It runs neither Helm nor Kustomize.
 */
export class ScriptedArgo {
  readonly scripts: Record<string, Script> = {};
  /** Each operation that it took, by Application. */
  readonly operations: Record<string, any[]> = {};
  readonly #cluster: any = clusterConfig(KUBECONFIG, 'local');
  readonly #agent = new Agent({
    keepAlive: true,
    ca: Buffer.from(this.#cluster.caData, 'base64'),
  });
  #running?: Promise<void>;
  #stopped = false;

  constructor(readonly namespace: string) {}

  async start() {
    await installArgoCrds();
    await this.#createNamespace(this.namespace);
    this.#running = this.#run();
  }

  async stop() {
    this.#stopped = true;
    await this.#running;
    this.#agent.destroy();
  }

  /** Also creates the namespace that it deploys to. */
  async create(
    name: string,
    destination: string,
    spec: object,
    metadata: object = {},
  ) {
    this.operations[name] = [];
    await this.#createNamespace(destination);
    await this.#call('POST', this.#path(), {
      apiVersion: API_VERSION,
      kind: 'Application',
      metadata: { name, ...metadata },
      spec: {
        project: 'default',
        destination: {
          server: 'https://kubernetes.default.svc',
          namespace: destination,
        },
        ...spec,
      },
    });
  }

  get(name: string) {
    return this.#call('GET', this.#path(name));
  }

  patch(name: string, patch: object) {
    return this.#call(
      'PATCH',
      this.#path(name),
      patch,
      'application/merge-patch+json',
    );
  }

  async #run() {
    while (!this.#stopped) {
      const { items } = await this.#call('GET', this.#path());
      await Promise.all(
        items.map((application: any) =>
          this.#reconcile(application).catch(error => {
            // Someone wrote in between: the next round sees that.
            if (error.code !== 409) throw error;
          }),
        ),
      );
      await sleep(300);
    }
  }

  async #reconcile(before: any) {
    const { name } = before.metadata;
    const script = this.scripts[name] ?? {};
    if (script.hold === 'everything') return;
    // Under Jest, what structuredClone gives is never strictly equal to its original.
    const application = JSON.parse(JSON.stringify(before));
    const { spec, operation, metadata } = application;
    const status = (application.status ??= {});
    const now = new Date().toISOString().replace(/\.\d+/, '');
    const { objects, revisions } = await (script.render ?? fromValues)(
      spec.sources ?? [spec.source],
    );
    const sourced = spec.sources
      ? { sources: spec.sources }
      : { source: spec.source };
    const resolved = spec.sources
      ? { revision: '', revisions }
      : { revision: revisions[0] };
    const taken = operation && status.operationState?.phase !== 'Running';

    if (operation && script.drop) {
      delete application.operation;
    } else if (taken) {
      status.operationState = { operation, phase: 'Running', startedAt: now };
    } else if (operation && script.hold !== 'sync') {
      if (!script.fail) {
        for (const object of objects)
          await this.#apply(spec.destination.namespace, object);
        const history = (status.history ??= []);
        history.push({
          id: history.length,
          deployedAt: now,
          ...sourced,
          ...resolved,
        });
      }
      Object.assign(status.operationState, {
        phase: script.fail ? 'Failed' : 'Succeeded',
        message: script.fail ?? 'done',
        finishedAt: now,
        syncResult: { ...sourced, ...resolved },
      });
      delete application.operation;
      // As in Argo CD, the comparison comes later, so until then the status is stale.
      delete status.reconciledAt;
    } else {
      const { destination } = spec;
      const found = await this.#compare(destination.namespace, objects);
      Object.assign(status, found, {
        sync: {
          ...found.sync,
          ...resolved,
          comparedTo: { destination, ...sourced },
        },
      });
      delete metadata.annotations?.[REFRESH];
      if (!status.reconciledAt || !isDeepStrictEqual(application, before))
        status.reconciledAt = now;
    }
    if (isDeepStrictEqual(application, before)) return;
    await this.#call('PUT', this.#path(name), application);
    if (taken) this.operations[name].push(operation);
  }

  async #compare(namespace: string, objects: any[]) {
    const { items } = await this.#call(
      'GET',
      `/apis/apps/v1/namespaces/${namespace}/deployments`,
    );
    const resources = objects
      .filter(({ kind }) => kind === 'Deployment')
      .map(object => {
        const live = items.find(
          ({ metadata }: any) => metadata.name === object.metadata.name,
        );
        return {
          kind: 'Deployment',
          name: object.metadata.name,
          status:
            live?.metadata.annotations?.applied === hashOf(object)
              ? 'Synced'
              : 'OutOfSync',
          health: { status: healthOf(live) },
        };
      });
    const worst = ['Degraded', 'Missing', 'Progressing'].find(bad =>
      resources.some(({ health }) => health.status === bad),
    );
    return {
      resources,
      health: { status: worst ?? 'Healthy' },
      sync: {
        status: resources.every(({ status }) => status === 'Synced')
          ? 'Synced'
          : 'OutOfSync',
      },
      summary: {
        images: items.map(
          ({ spec }: any) => spec.template.spec.containers[0].image,
        ),
      },
    };
  }

  #apply(namespace: string, object: any) {
    const { apiVersion, kind, metadata } = object;
    const group = apiVersion === 'v1' ? 'api' : 'apis';
    const plural = `${kind.toLowerCase()}${kind.endsWith('s') ? 'es' : 's'}`;
    return this.#call(
      'PATCH',
      `/${group}/${apiVersion}/namespaces/${namespace}/${plural}/${metadata.name}?fieldManager=argocd&force=true`,
      {
        ...object,
        metadata: {
          ...metadata,
          annotations: { ...metadata.annotations, applied: hashOf(object) },
        },
      },
      'application/apply-patch+yaml',
    );
  }

  #createNamespace(name: string) {
    return this.#call(
      'PATCH',
      `/api/v1/namespaces/${name}?fieldManager=argocd`,
      { apiVersion: 'v1', kind: 'Namespace', metadata: { name } },
      'application/apply-patch+yaml',
    );
  }

  #path(name?: string) {
    return `/apis/${API_VERSION}/namespaces/${this.namespace}/applications${name ? `/${name}` : ''}`;
  }

  #call(
    method: string,
    path: string,
    body?: object,
    type = 'application/json',
  ) {
    const { url, serviceAccountToken } = this.#cluster;
    const headers = {
      authorization: `Bearer ${serviceAccountToken}`,
      'content-type': type,
    };
    return new Promise<any>((resolve, reject) => {
      request(
        url + path,
        { method, headers, agent: this.#agent },
        async response => {
          const reply = JSON.parse(
            Buffer.concat(await response.toArray()).toString(),
          );
          if (response.statusCode! < 300) resolve(reply);
          else
            reject(
              Object.assign(new Error(reply.message), { code: reply.code }),
            );
        },
      )
        .on('error', reject)
        .end(body && JSON.stringify(body));
    });
  }
}

/** A Deployment for each Helm parameter `NAME.tag`, and for each Kustomize image. */
async function fromValues(sources: any[]) {
  const objects = sources.flatMap(
    ({ helm, kustomize, chart, targetRevision }) => {
      const images: string[] = [
        ...(helm?.parameters ?? [])
          .filter(({ name }: any) => name.endsWith('.tag'))
          .map(
            ({ name, value }: any) =>
              `registry.example.com/${name.slice(0, -4)}:${value}`,
          ),
        ...(kustomize?.images ?? []).map((entry: string) =>
          entry.split('=').at(-1),
        ),
      ];
      return images.map(image => {
        const [name] = image.split('/').at(-1).split(':');
        const labels = { name };
        return {
          apiVersion: 'apps/v1',
          kind: 'Deployment',
          metadata: {
            name,
            labels: chart && { 'helm.sh/chart': `${chart}-${targetRevision}` },
          },
          spec: {
            selector: { matchLabels: labels },
            template: {
              metadata: { labels },
              spec: { containers: [{ name, image }] },
            },
          },
        };
      });
    },
  );
  const revisions = sources.map(({ chart, targetRevision }) =>
    chart ? targetRevision : hashOf(targetRevision),
  );
  return { objects, revisions };
}

function healthOf(live: any) {
  if (!live) return 'Missing';
  const { observedGeneration, replicas, updatedReplicas, availableReplicas } =
    live.status;
  if (
    observedGeneration === live.metadata.generation &&
    [replicas, updatedReplicas, availableReplicas].every(
      count => count === live.spec.replicas,
    )
  )
    return 'Healthy';
  // Argo CD would wait out the Deployment's progress deadline first.
  return live.spec.template.spec.containers[0].image.includes('crashloop')
    ? 'Degraded'
    : 'Progressing';
}

function hashOf(value: unknown) {
  return createHash('sha1').update(JSON.stringify(value)).digest('hex');
}
