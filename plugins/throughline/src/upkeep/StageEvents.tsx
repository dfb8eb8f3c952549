import { Dialog, DialogBody, DialogHeader } from '@backstage/ui';
import { useStageEvents } from '../api/queries';
import { Age } from '../display/Age';
import { FailureNotice } from '../display/FailureNotice';
import text from '../display/text.module.css';
import dialog from '../stages/ConfirmDialog.module.css';
import { Sentence } from '../tab/Sentence';
import { iconOf } from './eventKinds';
import styles from './StageEvents.module.css';

export interface StageEventsProps {
  app: string;
  stage: string;
}

export function StageEvents({
  app,
  stage,
  onClose,
}: StageEventsProps & { onClose(): void }): JSX.Element {
  return (
    <Dialog className={dialog.dialog} isOpen width={640} onOpenChange={onClose}>
      <DialogHeader>Events in {stage}</DialogHeader>
      <DialogBody>
        <EventList app={app} stage={stage} />
      </DialogBody>
    </Dialog>
  );
}

function EventList({ app, stage }: StageEventsProps): JSX.Element {
  const { data, failure } = useStageEvents(app, stage);
  return (
    <>
      {failure && (
        <FailureNotice
          subject="the events"
          failure={failure}
          stale={data !== undefined}
        />
      )}
      {!data && !failure && <p className={text.muted}>Loading…</p>}
      {data?.items.length === 0 && (
        <p className={text.muted}>
          There are no events yet. Promotion requests, approvals, pauses and
          drift repairs will be listed here.
        </p>
      )}
      {data && data.items.length > 0 && (
        // eslint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- the keyboard must be able to scroll it
        <ol className={styles.events} aria-label="Newest first" tabIndex={0}>
          {data.items.map(event => {
            const Icon = iconOf(event);
            return (
              <li key={event.id} className={styles.event}>
                <Icon size={16} aria-hidden />
                <span>
                  <Sentence>{event.message}</Sentence>
                </span>{' '}
                <span className={text.muted}>
                  <Age of={event.time} />
                </span>
              </li>
            );
          })}
        </ol>
      )}
      {data?.nextCursor && (
        <p className={text.muted}>
          Only the newest {data.items.length} events are shown.
        </p>
      )}
    </>
  );
}
