import { Alert } from '@backstage/ui';
import type { Failure } from '../api/failure';
import { Named } from './Named';

export interface FailureNoticeProps {
  /** What was being loaded, to finish "Could not load …". */
  subject: string;
  failure: Failure;
  /** Whether an earlier reply is still on screen. */
  stale?: boolean;
}

export function FailureNotice({
  subject,
  failure,
  stale,
}: FailureNoticeProps): JSX.Element {
  return (
    <Alert
      role="alert"
      icon
      status={stale ? 'warning' : 'danger'}
      title={
        stale
          ? `Could not refresh ${subject}. What you see may be out of date. Trying again.`
          : `Could not load ${subject}`
      }
      description={<Named>{failure.message}</Named>}
    />
  );
}
