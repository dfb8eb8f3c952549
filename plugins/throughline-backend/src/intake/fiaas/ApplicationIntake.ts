import { watchScopes } from '../../config/watchScopes';
import type { Watch } from '../../kubernetes/Watch';
import { hasCode } from '../../model/errors/KubernetesError';
import { logRetry } from '../../model/errors/logRetry';
import { pathOf, type LiveObject } from '../../model/objects';
import type { StageKey } from '../../model/stages';
import { messageOf } from '../../runtime/messageOf';
import { WorkQueue, type WorkResult } from '../../runtime/WorkQueue';
import { reportStatus } from './reportStatus';
import { takeApplication, type IntakeServices } from './takeApplication';

interface Item {
  cluster: string;
  watch: Watch;
  metadata: Pick<LiveObject['metadata'], 'namespace' | 'name' | 'uid'>;
}

/** Takes FIAAS Applications as releases and writes their statuses back, in the stages that ask for it. */
export class ApplicationIntake {
  readonly #byStage = new Map<string, Item>();
  readonly #queue: WorkQueue<Item>;

  constructor(private readonly services: IntakeServices) {
    this.#queue = new WorkQueue<Item>({
      keyOf: ({ metadata }) => metadata.uid,
      laneOf: ({ cluster }) => cluster,
      workersPerLane: 8,
      run: item => this.#run(item),
      onError: ({ metadata }, error) =>
        logRetry(
          services.logger,
          'error',
          `Application ${metadata.name} in ${metadata.namespace} will be tried again`,
          error,
        ),
    });
  }

  start(): void {
    const stages = this.services.pipelines
      .allStages()
      .filter(stage => stage.fiaasApplications);
    for (const { cluster, namespace } of watchScopes(stages))
      this.#watch(cluster, pathOf('Application', namespace));
  }

  /** Its rollout may have moved on. */
  stageChanged({ app, stage }: StageKey): void {
    const item = this.#byStage.get(`${app}:${stage}`);
    if (item) this.#queue.add(item);
  }

  /** Does not wait: what is not stored or reported by then is found again at the next start. */
  stop(): void {
    void this.#queue.stop();
  }

  #watch(cluster: string, path: string): void {
    const watch: Watch = this.services.clusters
      .open(cluster)
      .watchOthers(path, {
        changed: ({ metadata }) =>
          this.#queue.add({ cluster, watch, metadata }),
        reset: error => {
          // The cluster warns of any other failure.
          if (hasCode(error, 404))
            this.services.logger.warn(
              `Cannot watch FIAAS Applications (${path}) in cluster ${cluster}: ${messageOf(error)}`,
            );
          if (!error)
            for (const { metadata } of watch.cache.all())
              this.#queue.add({ cluster, watch, metadata });
        },
      });
  }

  async #run(item: Item): Promise<WorkResult> {
    const { namespace, name, uid } = item.metadata;
    const application = item.watch.cache.get(namespace, name);
    if (application?.metadata.uid !== uid) {
      // Its objects and statuses go with it, by their owner references.
      await this.services.store.fiaas.remove(uid);
      for (const [key, other] of this.#byStage)
        if (other.metadata.uid === uid) this.#byStage.delete(key);
    } else if (!application.metadata.deletionTimestamp) {
      await takeApplication(this.services, item.cluster, application);
      // Before the report, so that a turn which ends meanwhile brings another.
      const [newest] = await this.services.store.fiaas.of(uid);
      if (newest) this.#byStage.set(`${newest.app}:${newest.stage}`, item);
      await reportStatus(this.services, item.cluster, application);
    }
    return {};
  }
}
