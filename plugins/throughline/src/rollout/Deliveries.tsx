import { Alert } from '@backstage/ui';
import { RiGitPullRequestLine } from '@remixicon/react';
import {
  formatDelivery,
  type Delivery,
} from '@throughline/backstage-plugin-common';
import { ExternalLink } from '../display/ExternalLink';
import { State } from '../display/State';
import styles from './steps.module.css';

const LINKS = new Map([
  ['release-pull-request', 'Open the pull request'],
  ['merge', 'Open the pull request'],
  ['commit', 'Open in Git'],
  ['sync', 'Open the sync'],
]);

function DeliveryLink({
  delivery: { kind, title, url },
}: {
  delivery: Delivery;
}): JSX.Element {
  return (
    <ExternalLink url={url}>{LINKS.get(kind) ?? `Open ${title}`}</ExternalLink>
  );
}

/** A pull request that is open, and holds the rollout until it is merged. */
export function awaitsMerge({ kind, state, url }: Delivery): boolean {
  return (
    (kind === 'merge' || kind === 'release-pull-request') &&
    state === 'Running' &&
    url !== undefined
  );
}

export function AwaitedMerge({
  delivery,
}: {
  delivery: Delivery;
}): JSX.Element {
  return (
    <Alert
      status="info"
      icon={<RiGitPullRequestLine aria-hidden />}
      title="Waiting for a pull request to be merged"
      description={
        <>
          {delivery.reason} <DeliveryLink delivery={delivery} />
        </>
      }
    />
  );
}

/** What was done outside the cluster, such as in Git or Argo CD. */
export function Deliveries({
  deliveries,
}: {
  deliveries: Delivery[];
}): JSX.Element {
  return (
    <ul className={styles.steps}>
      {deliveries.map(delivery => (
        <li key={delivery.id} className={styles.step}>
          <State state={delivery.state} iconOnly />
          <div>
            <p className={styles.title}>{formatDelivery(delivery)}</p>
            <p className={styles.reason}>{delivery.reason}</p>
          </div>
          <span className={styles.reason}>
            <DeliveryLink delivery={delivery} />
          </span>
        </li>
      ))}
    </ul>
  );
}
