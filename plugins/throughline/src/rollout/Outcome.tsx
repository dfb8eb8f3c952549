import { Alert } from '@backstage/ui';
import type { RolloutDetail } from '@throughline/backstage-plugin-common';
import { Sentence } from '../tab/Sentence';
import { Checks } from './Checks';
import { AwaitedDelivery, isAwaited } from './Deliveries';
import { Diagnoses } from './Diagnoses';
import { onlyWarns } from './onlyWarns';
import styles from './Outcome.module.css';

/** What a rollout waits for, or why it did not succeed, with the output of what failed one press away. */
export function Outcome({
  app,
  detail,
}: {
  app: string;
  detail: RolloutDetail;
}): JSX.Element | null {
  const { rollout, checks, workloads } = detail;
  if (rollout.state === 'Succeeded' && !detail.changedNothing) return null;
  const awaited = detail.deliveries?.filter(isAwaited) ?? [];
  if (awaited.length > 0)
    return (
      <section aria-label="Waiting for a person" className={styles.cause}>
        {awaited.map(delivery => (
          <AwaitedDelivery key={delivery.id} delivery={delivery} />
        ))}
      </section>
    );
  if (rollout.state !== 'Failed')
    return (
      <p className={styles.reason}>
        <Sentence>{rollout.reason}</Sentence>
      </p>
    );

  const failed = checks.filter(
    check => check.state === 'Failed' && !onlyWarns(check),
  );
  return (
    <section aria-label="Cause of failure" className={styles.cause}>
      <Alert
        icon
        status="danger"
        title={<Sentence>{rollout.reason}</Sentence>}
      />
      <Diagnoses app={app} rollout={rollout} workloads={workloads} />
      {failed.length > 0 && (
        <Checks app={app} rollout={rollout} checks={failed} />
      )}
    </section>
  );
}
