import { Alert } from '@backstage/ui';
import type { Rollout } from '@throughline/backstage-plugin-common';
import { Sentence } from '../tab/Sentence';

/** What went wrong without stopping a rollout, in full. */
export function Warnings({
  rollout: { warnings = [] },
}: {
  rollout: Rollout;
}): JSX.Element | null {
  if (warnings.length === 0) return null;
  return (
    <section aria-label="Warnings">
      <Alert
        icon
        status="warning"
        title={
          warnings.length === 1 ? '1 warning' : `${warnings.length} warnings`
        }
        description={
          <ul>
            {warnings.map((warning, index) => (
              <li key={index}>
                <Sentence>{warning}</Sentence>
              </li>
            ))}
          </ul>
        }
      />
    </section>
  );
}
