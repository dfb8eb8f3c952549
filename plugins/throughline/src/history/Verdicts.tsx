import { RiArrowGoBackLine, RiForbidLine } from '@remixicon/react';
import type {
  Release,
  ReleaseVerdict,
} from '@throughline/backstage-plugin-common';
import { Age } from '../display/Age';
import { Named } from '../display/Named';
import styles from './History.module.css';

/** A release's rejections and reinstatements, oldest first. Only a rejection that still holds is red. */
export function Verdicts({
  release: { id, rejected },
  verdicts = rejected ? [{ kind: 'rejected', release: id, ...rejected }] : [],
}: {
  release: Release;
  verdicts?: ReleaseVerdict[];
}): JSX.Element | null {
  if (verdicts.length === 0) return null;
  return (
    <ol aria-label={`Rejections of release ${id}`}>
      {verdicts.map(({ kind, by, time, reason }, index) => {
        const Icon = kind === 'rejected' ? RiForbidLine : RiArrowGoBackLine;
        const holds = rejected && index === verdicts.length - 1;
        return (
          <li
            key={index}
            className={styles.verdict}
            data-holds={holds || undefined}
          >
            <Icon size={14} aria-hidden />
            <span>
              <strong>{kind === 'rejected' ? 'Rejected' : 'Reinstated'}</strong>{' '}
              by <Named>{by}</Named> <Age of={time} />
              {reason && `: ${reason}`}
            </span>
          </li>
        );
      })}
    </ol>
  );
}
