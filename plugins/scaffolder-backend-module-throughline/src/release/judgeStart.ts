import type { AppStatus } from '@throughline/backstage-plugin-common';

export interface Start {
  /** `planning`: a rollout has yet to find out whether it can have its namespace and its hosts. */
  state: 'planning' | 'failed' | 'begun';
  summary: string;
}

/** How a release that has just been cut is doing in the pipeline's first stages. */
export function judgeStart({ app, stages }: AppStatus, release: number): Start {
  const subject = `Release ${release} of ${app}`;
  const first = stages.filter(({ after }) => after.length === 0);
  const rollouts = first.flatMap(({ rollout }) =>
    rollout?.release === release ? rollout : [],
  );
  const failed = rollouts.find(
    ({ state }) => state === 'Failed' || state === 'Aborted',
  );
  if (failed)
    return {
      state: 'failed',
      summary: `${subject} is cut, but ${failed.state === 'Failed' ? 'failed' : 'was aborted'} in ${failed.stage}: ${failed.reason}`,
    };
  if (rollouts.length === 0) {
    const waits = first.map(({ name, next }) => `${name}: ${next.reason}.`);
    return {
      state: 'begun',
      summary: [`${subject} is cut, and is not rolling out.`, ...waits].join(
        ' ',
      ),
    };
  }
  const where = rollouts.map(({ stage }) => stage).join(' and ');
  if (rollouts.some(({ state }) => state === 'Pending'))
    return {
      state: 'planning',
      summary: `${subject} is cut, and waits to start in ${where}.`,
    };
  const isDone = rollouts.every(({ state }) => state === 'Succeeded');
  return {
    state: 'begun',
    summary: `${subject} ${isDone ? 'has succeeded' : 'is rolling out'} in ${where}.`,
  };
}
