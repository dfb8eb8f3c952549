import { Flex } from '@backstage/ui';
import {
  isFinished,
  type Check,
  type Rollout,
} from '@throughline/backstage-plugin-common';
import { useCheckLogs } from '../api/queries';
import { FailureNotice } from '../display/FailureNotice';
import text from '../display/text.module.css';
import { Tail } from './Tail';

export interface CheckOutputProps {
  app: string;
  rollout: Rollout;
  check: Check;
}

export function CheckOutput({
  app,
  rollout,
  check,
}: CheckOutputProps): JSX.Element {
  const { data, failure } = useCheckLogs(app, rollout.id, check);
  if (!data) {
    return failure ? (
      <FailureNotice subject="the output" failure={failure} />
    ) : (
      <p className={text.muted}>Loading…</p>
    );
  }
  if (data.attempts.length === 0) {
    return (
      <p className={text.muted}>
        {isFinished(check.state)
          ? 'No output was stored.'
          : 'The output appears when an attempt ends.'}
      </p>
    );
  }
  return (
    <Flex direction="column" gap="2">
      {data.attempts.map(({ attempt, text: printed }) => (
        <div key={attempt}>
          {check.attempts > 1 && (
            <p className={text.muted}>Attempt {attempt}</p>
          )}
          {printed ? (
            <Tail
              label={`${check.name}, attempt ${attempt}`}
              printed={printed}
            />
          ) : (
            <p className={text.muted}>The task printed nothing.</p>
          )}
        </div>
      ))}
    </Flex>
  );
}
