import { RiArrowRightCircleLine, RiHourglassLine } from '@remixicon/react';
import type {
  PendingPromotion,
  StageStatus,
  Wait,
} from '@throughline/backstage-plugin-common';
import { WaitingCommits } from '../commits/WaitingCommits';
import { formatDuration } from '../display/format';
import { Named } from '../display/Named';
import text from '../display/text.module.css';
import { useNow } from '../display/useNow';
import { Sentence } from '../tab/Sentence';
import { Notice } from '../upkeep/Notice';

const MINUTE = 60_000;

/** What comes to a stage next: the releases in its line, and one that only waits to be asked for. */
export function Line({
  app,
  stage: { name, waiting = [], next, rollout, lastSucceeded },
}: {
  app: string;
  stage: StageStatus;
}): JSX.Element {
  const [newest, ...older] = waiting;
  const offered =
    next.release !== undefined &&
    next.release !== rollout?.release &&
    !waiting.some(({ release }) => release === next.release);
  return (
    <>
      {offered && (
        <Notice
          title={`Release ${next.release} can be promoted`}
          icon={RiArrowRightCircleLine}
        >
          <p>
            <Sentence>{next.reason}</Sentence>
          </p>
        </Notice>
      )}
      {newest && (
        <Notice
          title={`Release ${newest.release} is waiting`}
          icon={RiHourglassLine}
          time={newest.since}
        >
          <Pending pending={newest} />
          {older.length > 0 && (
            <p className={text.muted}>
              Also waiting:{' '}
              {older.map(({ release }) => `release ${release}`).join(', ')}
            </p>
          )}
          <WaitingCommits
            // The list is counted from what the stage runs.
            key={[newest.release, rollout?.id, lastSucceeded?.id].join()}
            app={app}
            stage={name}
            release={newest.release}
          />
        </Notice>
      )}
    </>
  );
}

function Pending({
  pending: { waitingFor, approvals, requestedBy, reason },
}: {
  pending: PendingPromotion;
}): JSX.Element {
  return (
    <>
      {waitingFor.map(wait => (
        <WaitingFor key={wait.message} wait={wait} />
      ))}
      {approvals.length > 0 && (
        <p>
          Approved by <Named>{approvals.map(({ by }) => by).join(', ')}</Named>
        </p>
      )}
      {requestedBy && (
        <p className={text.muted} title={reason}>
          Requested by <Named>{requestedBy}</Named>
        </p>
      )}
    </>
  );
}

function WaitingFor({ wait: { message, until } }: { wait: Wait }): JSX.Element {
  const now = useNow(until ? 15_000 : undefined);
  const minutes = until ? Math.ceil((Date.parse(until) - now) / MINUTE) : 0;
  return (
    <p>
      <Sentence>{message}</Sentence>
      {until && minutes > 0 && (
        <>
          {' '}
          <time
            className={text.unbroken}
            dateTime={until}
            title={new Date(until).toLocaleString()}
          >
            ({formatDuration(minutes * MINUTE)} left)
          </time>
        </>
      )}
    </p>
  );
}
