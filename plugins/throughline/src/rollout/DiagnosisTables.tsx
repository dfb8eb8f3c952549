import type { Diagnosis } from '@throughline/backstage-plugin-common';
import text from '../display/text.module.css';
import { Breakable } from '../display/Breakable';
import styles from './DiagnosisTables.module.css';

export function PodTable({
  workload,
  pods,
}: {
  workload: string;
  pods: Diagnosis['pods'];
}): JSX.Element {
  return (
    <table className={styles.table} aria-label={`Pods of ${workload}`}>
      <Head columns={['Pod', 'Container', 'State']} />
      {pods.map(({ name, phase, containers }) => (
        <tbody key={name}>
          {containers.length === 0 && (
            <tr>
              <td className={text.code}>{name}</td>
              <td className={text.muted}>none started</td>
              <td>{phase}</td>
            </tr>
          )}
          {containers.map((container, index) => (
            <tr key={container.name}>
              {index === 0 && (
                <td className={text.code} rowSpan={containers.length}>
                  {name}
                </td>
              )}
              <td>{container.name}</td>
              <td>{describeContainer(container)}</td>
            </tr>
          ))}
        </tbody>
      ))}
    </table>
  );
}

export function WarningTable({
  workload,
  events,
}: {
  workload: string;
  events: Diagnosis['events'];
}): JSX.Element {
  return (
    <table className={styles.table} aria-label={`Warnings about ${workload}`}>
      <Head columns={['Object', 'Warning', 'Message']} />
      <tbody>
        {events.map(({ object, reason, message, count }, index) => (
          <tr key={index}>
            <td className={text.code}>
              <Breakable>{object}</Breakable>
            </td>
            <td>{reason}</td>
            <td>
              <Breakable>{message}</Breakable>{' '}
              {count > 1 && (
                <span className={`${text.muted} ${text.unbroken}`}>
                  ({count} times)
                </span>
              )}
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Head({ columns }: { columns: string[] }): JSX.Element {
  return (
    <thead>
      <tr>
        {columns.map(column => (
          <th key={column} scope="col" className={text.muted}>
            {column}
          </th>
        ))}
      </tr>
    </thead>
  );
}

function describeContainer({
  state,
  ready,
  restarts,
  lastExit,
}: Diagnosis['pods'][number]['containers'][number]): string {
  const parts = [state, ready ? 'ready' : 'not ready'];
  if (restarts > 0)
    parts.push(restarts === 1 ? '1 restart' : `${restarts} restarts`);
  if (lastExit) parts.push(`last exit ${lastExit}`);
  return parts.join(', ');
}
