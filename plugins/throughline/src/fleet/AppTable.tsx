import { VisuallyHidden } from '@backstage/ui';
import {
  RiErrorWarningFill,
  RiHourglassLine,
  RiPauseLine,
} from '@remixicon/react';
import type { AppSummary } from '@throughline/backstage-plugin-common';
import type { ReactNode } from 'react';
import { Link } from '../display/Link';
import { Named } from '../display/Named';
import text from '../display/text.module.css';
import styles from './AppTable.module.css';
import { layOutStages, type Row } from './layOutStages';
import { useAppLink } from './links';
import { StageCell } from './StageCell';

/** Apps that do not fit the columns get a second table, so that no stage sits under another's heading. */
export function AppTable({
  apps,
  order,
}: {
  apps: AppSummary[];
  order: string[];
}): JSX.Element {
  const { columns, rows } = layOutStages(apps, order);
  const shared = columns.length > 0 ? rows.filter(row => row.fits) : [];
  const others = rows.filter(row => !shared.includes(row));
  return (
    <>
      {shared.length > 0 && (
        <Table
          name="Apps by stage"
          headings={['App', ...columns]}
          rows={shared}
        >
          {(row, href) => <Columns {...row} columns={columns} href={href} />}
        </Table>
      )}
      {others.length > 0 && (
        <Table
          name={shared.length > 0 ? 'Apps with other stages' : 'Apps by stage'}
          headings={[
            shared.length > 0 ? 'Apps with other stages' : 'App',
            'Stages',
          ]}
          rows={others}
        >
          {(row, href) => <OwnStages {...row} href={href} />}
        </Table>
      )}
    </>
  );
}

function Table({
  name,
  headings,
  rows,
  children: stagesOf,
}: {
  name: string;
  headings: string[];
  rows: Row[];
  children(row: Row, href: string): ReactNode;
}): JSX.Element {
  const linkTo = useAppLink();
  return (
    <table className={styles.table} aria-label={name}>
      <thead>
        <tr>
          {headings.map((heading, index) => (
            <th key={index} scope="col">
              {heading}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map(row => (
          <tr key={row.app.app}>
            <AppName app={row.app} href={linkTo(row.app)} />
            {row.places.length > 0 ? (
              stagesOf(row, linkTo(row.app))
            ) : (
              <td colSpan={headings.length - 1} className={text.muted}>
                Nothing has been rolled out yet
              </td>
            )}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function AppName({
  app,
  href,
}: {
  app: AppSummary;
  href: string;
}): JSX.Element {
  const notes = [
    app.owner,
    app.discovered && 'found in a cluster',
    app.entityRef === undefined && 'not in the catalog',
    app.entityMissing && 'no longer in the catalog',
  ];
  return (
    <th scope="row">
      <Link className={text.link} href={href}>
        {app.app}
      </Link>
      <p className={text.muted}>
        <Named>{notes.filter(Boolean).join(' · ')}</Named>
      </p>
      {(app.hasSourceErrors || app.cannotFollow) && (
        <p className={styles.error}>
          <RiErrorWarningFill size={14} aria-hidden />
          {app.hasSourceErrors
            ? 'Its files have errors'
            : 'New tags cannot be released'}
        </p>
      )}
      {app.pausedWithoutRollout && (
        <p className={styles.waiting}>
          <RiPauseLine size={14} aria-hidden />
          Paused in {app.pausedWithoutRollout.join(', ')}
        </p>
      )}
      {app.waitsForCi && (
        <p className={styles.waiting}>
          <RiHourglassLine size={14} aria-hidden />
          Waiting for a first image from CI
        </p>
      )}
    </th>
  );
}

function Columns({
  app,
  places,
  columns,
  href,
}: Row & { columns: string[]; href: string }): JSX.Element {
  return (
    <>
      {columns.map(column => {
        const place = places.find(({ name }) => name === column);
        return place ? (
          <td key={column}>
            <p className={styles.columnName}>{column}</p>
            <StageCell app={app.app} place={place} href={href} />
          </td>
        ) : (
          <td key={column} className={styles.vacant}>
            <span className={text.muted} aria-hidden>
              –
            </span>
            <VisuallyHidden>No rollout</VisuallyHidden>
          </td>
        );
      })}
    </>
  );
}

function OwnStages({ app, places, href }: Row & { href: string }): JSX.Element {
  return (
    <td className={styles.across}>
      <ul className={styles.ownStages}>
        {places.map(place => (
          <li key={place.name}>
            <p className={styles.stageName}>{place.name}</p>
            <StageCell app={app.app} place={place} href={href} />
          </li>
        ))}
      </ul>
    </td>
  );
}
