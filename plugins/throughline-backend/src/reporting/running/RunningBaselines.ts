import { LABEL_MANIFESTS } from '@throughline/backstage-plugin-common';
import type { Kind } from '../../model/objects';
import type { RunningRecord } from '../../model/running';
import type { StageRecord } from '../../model/stages';
import type { WorkloadKinds } from '../../workloads/kinds/WorkloadKinds';
import { StageBaselines } from '../../workloads/watching/StageBaselines';

/** Gives a stage a baseline only if it is healthy, and all that it runs is in one place and has its labels. */
export class RunningBaselines extends StageBaselines {
  readonly #required: Kind[];

  constructor(
    services: ConstructorParameters<typeof StageBaselines>[0],
    { rendered }: WorkloadKinds,
  ) {
    const read = new Set<Kind>([
      'Pod',
      'Job',
      ...rendered.map(({ name }) => name),
    ]);
    super(
      services,
      'running',
      (kind, { metadata }) =>
        read.has(kind) || metadata.labels?.[LABEL_MANIFESTS] !== undefined,
    );
    this.#required = rendered
      .filter(({ availability }) => availability === 'required')
      .map(({ name }) => name);
  }

  /** See `begin`. */
  async beginLook(record: StageRecord, before: RunningRecord | undefined) {
    if (
      !this.takeChanged(record) ||
      before?.state !== 'healthy' ||
      !before.labelled ||
      before.leftBehind.length > 0
    )
      return undefined;
    const objects = record.memory.inventory.filter(ref => ref.manifests);
    return this.begin(record, {
      cluster: before.cluster,
      namespace: before.namespace,
      kinds: [
        ...new Set<Kind>([
          ...this.#required,
          'Pod',
          ...objects.map(({ kind }) => kind),
        ]),
      ],
      objects,
      runningRevision: before.revision,
    });
  }
}
