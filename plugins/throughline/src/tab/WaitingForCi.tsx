import { Alert } from '@backstage/ui';
import { RiHourglassLine } from '@remixicon/react';
import type { CiWait } from '@throughline/backstage-plugin-common';
import { Breakable } from '../display/Breakable';
import text from '../display/text.module.css';

/** An app whose files are valid, and that has no image until CI builds one. */
export function WaitingForCi({
  wait: { reason, command },
}: {
  wait: CiWait;
}): JSX.Element {
  return (
    <Alert
      role="status"
      status="info"
      icon={<RiHourglassLine aria-hidden />}
      title={reason}
      description={
        <>
          The app's files are valid. The rollout starts when CI runs{' '}
          <code className={text.code}>
            <Breakable>{command}</Breakable>
          </code>
        </>
      }
    />
  );
}
