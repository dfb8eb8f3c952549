import { useApi } from '@backstage/frontend-plugin-api';
import type {
  RolloutDetail,
  Verdict,
} from '@throughline/backstage-plugin-common';
import { Fragment, type ReactNode } from 'react';
import { throughlineApiRef } from '../api/throughlineApiRef';
import { useLive } from '../api/useLive';
import { Age } from '../display/Age';
import { Named } from '../display/Named';
import text from '../display/text.module.css';
import { WAITS } from './decisionWords';
import styles from './Why.module.css';

/** What people said and decided about a rollout and its release. */
export function Why({
  app,
  detail: { rollout, release },
}: {
  app: string;
  detail: RolloutDetail;
}): JSX.Element | null {
  const api = useApi(throughlineApiRef);
  // A finished rollout is fetched once, but its release can still be rejected or reinstated.
  const { data } = useLive(
    ['verdict', app, release.id],
    signal => api.getRelease(app, release.id, { signal }),
    () => 'quiet',
  );
  const { rejected } = data?.release.id === release.id ? data.release : release;
  const {
    reason,
    approvals = [],
    bypassed = [],
    rolledBack,
    takeOver,
  } = rollout.decision ?? {};
  const all: Array<[string, ReactNode]> = [
    ['Reason', reason && <Named>{reason}</Named>],
    ['Rolled back from', rolledBack && `release ${rolledBack}`],
    ['Skipped', bypassed.map(kind => WAITS[kind]).join(', ')],
    [
      'Takes over',
      takeOver &&
        'values that another stage had set in the same Git file or Argo CD Application',
    ],
    ...approvals.map((each): [string, ReactNode] => [
      'Approved by',
      said(each),
    ]),
    ['Release rejected by', rejected && said(rejected)],
  ];
  const rows = all.filter(([, value]) => value);
  if (rows.length === 0) return null;
  return (
    <section aria-label="Decision">
      <dl className={styles.why}>
        {rows.map(([label, value], index) => (
          <Fragment key={index}>
            <dt className={text.muted}>{label}</dt>
            <dd>{value}</dd>
          </Fragment>
        ))}
      </dl>
    </section>
  );
}

function said({ by, time, reason }: Verdict): ReactNode {
  return (
    <>
      <Named>{by}</Named>, <Age of={time} />
      {reason && `: ${reason}`}
    </>
  );
}
