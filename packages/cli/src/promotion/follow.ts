import type {
  PendingPromotion,
  PromotionOutcome,
  PromotionResult,
} from '@throughline/backstage-plugin-common';
import { Backend } from '../Backend';
import { findStage } from '../findStage';
import { json, type Screen } from '../Screen';
import { oneLine, Refusal } from '../Terminal';
import {
  assertSucceeded,
  pollRollout,
  watch,
  watchRollout,
  type PollResult,
} from '../wait';
import { describeVerdict, describeWaits } from './describe';

interface Goal {
  app: string;
  stage: string;
  until: number;
}

/** Ends a command that has put a release in a stage, or in its line: does what `--wait` and `--json` ask. */
export async function follow(
  outcome: PromotionOutcome | PromotionResult,
  goal: Goal,
  flags: { wait?: boolean; json?: boolean },
  terminal: Screen,
): Promise<void> {
  const { app, stage, until } = goal;
  const { rollout } = outcome;
  const pending = 'pending' in outcome ? outcome.pending : undefined;
  const release =
    'release' in outcome ? outcome.release : outcome.rollout.release;
  if (!flags.wait) {
    if (flags.json) terminal.out(json(outcome));
    return;
  }

  const backend = new Backend(terminal, until);
  let polled: PollResult & { pending?: PendingPromotion };
  if (pending) polled = await watchPending(backend, terminal, goal, pending);
  else if (rollout)
    polled = await watchRollout(backend, terminal, until, {
      app,
      id: rollout.id,
      label: stage,
    });
  else
    polled = stop(
      'Nobody has asked to promote it, so there is nothing to wait for.',
    );

  if (flags.json)
    terminal.out(
      json({
        ...outcome,
        rollout: polled.rollout,
        pending: polled.pending,
      }),
    );
  if (polled.pending)
    throw new Refusal(
      `The timeout passed while release ${release} waited to enter ${stage}. It stays in line; "throughline promote ${app} ${stage} --withdraw --release ${release}" takes it out.`,
    );
  assertSucceeded(polled, release, stage);
}

function stop(stopped: string): PollResult {
  return { progress: {}, warnings: {}, stopped };
}

/** Follows a release through its wait, and then through the rollout that ended the wait. */
function watchPending(
  backend: Backend,
  terminal: Screen,
  { app, stage, until }: Goal,
  { release, since }: PendingPromotion,
): Promise<PollResult & { pending?: PendingPromotion }> {
  // Both times are the backend's. What is older is from an earlier visit to the stage.
  const isNew = (time: string) => Date.parse(time) >= Date.parse(since);
  let id: string | undefined;
  return watch(terminal, until, async () => {
    if (id) return pollRollout(backend, { app, id, label: stage });

    const status = await backend.call((client, options) =>
      client.getStatus(app, options),
    );
    const pending = findStage(status.stages, stage).waiting?.find(
      entry => entry.release === release,
    );
    if (pending) {
      const line = describeWaits(pending.waitingFor) || 'About to start';
      return { pending, progress: { [stage]: line }, warnings: {} };
    }

    // Read after the line, so that a release which left it by starting has its rollout here.
    const progress = await backend.call((client, options) =>
      client.getRelease(app, release, options),
    );
    const { rollout } = findStage(progress.stages, stage);
    if (rollout && isNew(rollout.createdAt)) {
      id = rollout.id;
      return pollRollout(backend, { app, id, label: stage });
    }
    const { rejected } = progress.release;
    if (rejected)
      return stop(`It was rejected by ${describeVerdict(rejected)}`);

    // The first status may have been read while the line changed.
    const { stages } = await backend.call((client, options) =>
      client.getStatus(app, options),
    );
    const { rollout: other, lastEvent } = findStage(stages, stage);
    if (other && isNew(other.createdAt))
      return stop(`Release ${other.release} went in instead.`);
    return stop(
      lastEvent?.kind === 'withdrawn' && isNew(lastEvent.time)
        ? oneLine(lastEvent.message)
        : 'It was taken out of the line.',
    );
  });
}
