import type { Pod } from '../model/objects';

const KEPT = 200;

/**
 * The last few run-once pods that were deleted, as they were just before. A Job's deadline, and a hook's deletion policy,
 * remove the pod before the step that waited for it has ended.
 */
export class DepartedPods {
  readonly #pods: Pod[] = [];

  changed(before: Pod | undefined, after: Pod | undefined): void {
    if (!before || before.metadata.deletionTimestamp) return;
    if (after && !after.metadata.deletionTimestamp) return;
    if (before.spec?.restartPolicy === 'Always') return;
    if (this.#pods.push(before) > KEPT) this.#pods.shift();
  }

  in(namespace: string): Pod[] {
    return this.#pods.filter(pod => pod.metadata.namespace === namespace);
  }
}
