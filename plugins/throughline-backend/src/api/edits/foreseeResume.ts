import type {
  StageEdit,
  StageEdits,
} from '@throughline/backstage-plugin-common';
import type { Pause } from '../../database/PauseTable';
import { describePause } from '../../engine/stages/pause';

export interface FoundEdit extends Pick<StageEdit, 'workload' | 'message'> {
  /**
   * `kept`: in a field that Throughline sets and repairs. `unkept`: the same, but the workload's last rollout did not
   * succeed. `added`: in a field that it does not set. `command`: an added command or args, which
   * the next change of the workload removes. `foreign`: in an object that it does not write.
   */
  kind: 'kept' | 'unkept' | 'added' | 'command' | 'foreign';
}

export interface ResumeFacts {
  pauses: Pause[];
  edits: FoundEdit[];
  /** The stage's unfinished rollout, the workloads that it has yet to write, and those that it is sure to change. */
  waiting?: { release: number; workloads: string[]; changed: string[] };
}

const STAYS = {
  unkept:
    "The workload's last rollout did not succeed, so Throughline does not repair it until the next one",
  added:
    'Throughline does not set this field, so it stays until someone removes it',
  command:
    'It stays until someone removes it, or a release changes the workload',
  foreign:
    'Throughline does not repair objects in this stage, though the tool that deploys them may',
};

/** What a resume would do about each edit. */
export function foreseeResume({
  pauses,
  edits: found,
  waiting,
}: ResumeFacts): StageEdits {
  const annotated = pauses.find(({ source }) => source === 'annotation');
  const edits = found.map(({ workload, message, kind }): StageEdit => {
    const isWritten =
      kind === 'kept' ||
      (kind === 'unkept' && waiting?.workloads.includes(workload)) ||
      (kind === 'command' && waiting?.changed.includes(workload));
    if (!isWritten)
      return { workload, message, undone: false, reason: STAYS[kind] };
    return annotated
      ? {
          workload,
          message,
          undone: false,
          reason: 'It is undone once the annotation or label is removed',
        }
      : { workload, message, undone: true };
  });
  if (annotated)
    return {
      summary: `The stage is ${describePause(annotated)}. A resume changes nothing until that annotation or label is removed.`,
      edits,
    };
  const sentences = [
    pauses.length === 0 && 'The stage is not paused.',
    count(edits),
    waiting && `The rollout of release ${waiting.release} will go ahead.`,
  ];
  return { summary: sentences.filter(Boolean).join(' '), edits };
}

function count(edits: StageEdit[]): string {
  if (edits.length === 0) return 'No edits by hand were found.';
  const some = (n: number) => `${n} edit${n === 1 ? '' : 's'}`;
  const undone = edits.filter(edit => edit.undone).length;
  const staying = edits.length - undone;
  if (staying === 0) return `${some(undone)} by hand will be undone.`;
  return undone === 0
    ? `Nothing will be undone: ${some(staying)} by hand will stay.`
    : `${some(undone)} by hand will be undone, and ${staying} will stay.`;
}
