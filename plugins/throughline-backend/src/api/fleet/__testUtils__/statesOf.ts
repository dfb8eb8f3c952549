import {
  isFinished,
  type AppSummary,
  type FleetState,
} from '@throughline/backstage-plugin-common';
import { asksToContinue } from '../../../model/canary/concludeStep';

/** The states that an app's row in the fleet shows. The database's filter and counts must agree. */
export function statesOf({
  app,
  stages = [],
  waiting,
  waitsForCi,
  pausedWithoutRollout,
  hasSourceErrors,
  cannotFollow,
}: AppSummary): FleetState[] {
  const states: FleetState[] = [];
  if (
    hasSourceErrors ||
    cannotFollow ||
    stages.some(({ state }) => state === 'Failed' || state === 'Aborted')
  )
    states.push('failed');
  const healths = stages.map(({ health }) => health?.state);
  if (healths.includes('degraded')) states.push('degraded');
  if (healths.includes('unreachable')) states.push('unreachable');
  if (stages.some(({ rejected }) => rejected)) states.push('rejected');
  if (
    healths.includes('progressing') ||
    stages.some(({ state }) => !isFinished(state))
  )
    states.push('rolling');
  const holdsCanary = stages.some(
    ({ name, state, reason = '' }) =>
      !isFinished(state) && asksToContinue(reason, { app, stage: name }),
  );
  if (waiting || waitsForCi || holdsCanary) states.push('waiting');
  if (pausedWithoutRollout || stages.some(({ paused }) => paused))
    states.push('paused');
  if (stages.some(({ leftBehind }) => leftBehind)) states.push('left-behind');
  return states.length > 0 ? states : ['settled'];
}
