import { Alert } from '@backstage/ui';
import type { Wait } from '@throughline/backstage-plugin-common';
import { Sentence } from '../tab/Sentence';

/** For a dialog whose release does not start at once. */
export function WillWait({
  title,
  waits,
}: {
  title: string;
  waits: Wait[];
}): JSX.Element | null {
  if (waits.length === 0) return null;
  return (
    <Alert
      icon
      status="info"
      title={title}
      description={
        <ul>
          {waits.map(({ message }) => (
            <li key={message}>
              <Sentence>{message}</Sentence>
            </li>
          ))}
        </ul>
      }
    />
  );
}
