import { Alert } from '@backstage/ui';
import { RiUserFollowLine } from '@remixicon/react';
import {
  formatDelivery,
  type Delivery,
} from '@throughline/backstage-plugin-common';
import { ExternalLink } from '../display/ExternalLink';
import { State } from '../display/State';
import { Sentence } from '../tab/Sentence';
import styles from './steps.module.css';

function DeliveryLink({
  delivery: { title, url },
}: {
  delivery: Delivery;
}): JSX.Element {
  return <ExternalLink url={url}>Open {title}</ExternalLink>;
}

/** It holds the rollout until someone acts. Before it has a URL, as while a pull request is being opened, nobody can. */
export function isAwaited({
  awaitsPerson = false,
  state,
  url,
}: Delivery): boolean {
  return awaitsPerson && state === 'Running' && url !== undefined;
}

export function AwaitedDelivery({
  delivery,
}: {
  delivery: Delivery;
}): JSX.Element {
  return (
    <Alert
      status="info"
      icon={<RiUserFollowLine aria-hidden />}
      title={`${formatDelivery(delivery)} needs someone to act`}
      description={
        <>
          <Sentence>{delivery.reason}</Sentence>{' '}
          <DeliveryLink delivery={delivery} />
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
            <p className={styles.reason}>
              <Sentence>{delivery.reason}</Sentence>
            </p>
          </div>
          <span className={styles.reason}>
            <DeliveryLink delivery={delivery} />
          </span>
        </li>
      ))}
    </ul>
  );
}
