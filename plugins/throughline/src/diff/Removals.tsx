import { Alert } from '@backstage/ui';
import type { ReleaseRemoval } from '@throughline/backstage-plugin-common';

const CONSENT = {
  stated: ' (stated in the context file)',
  confirmed: ' (confirmed)',
};

/** What a release takes away. It goes above every other change. */
export function Removals({
  release,
  removals = [],
}: {
  release: number;
  removals?: ReleaseRemoval[];
}): JSX.Element | null {
  if (removals.length === 0) return null;
  return (
    <Alert
      icon
      status="warning"
      title={`What release ${release} removes`}
      description={
        <ul>
          {removals.map(({ message, consent }) => (
            <li key={message}>
              {message}
              {consent && CONSENT[consent]}
            </li>
          ))}
        </ul>
      }
    />
  );
}
