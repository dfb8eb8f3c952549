import type { Measurement } from '@throughline/backstage-plugin-common';
import text from '../display/text.module.css';
import { Breakable } from '../display/Breakable';
import styles from './table.module.css';

const OUTCOMES: Record<Measurement['outcome'], string> = {
  met: 'Met',
  missed: 'Missed',
  'no-data': 'No data',
  'not-a-number': 'Not a number',
  'several-series': 'Several series',
  unreachable: 'Provider unreachable',
  invalid: 'Invalid',
};

/** Rounded, unless that would move it onto or past the target, and make a narrow miss look like a hit. */
function shorten(value: number, target: string): number {
  const limit = Number(target.split(' ').pop());
  const rounded = Number(
    Math.abs(value) < 1000 ? value.toPrecision(4) : value.toFixed(0),
  );
  return Math.sign(rounded - limit) === Math.sign(value - limit)
    ? rounded
    : value;
}

/** What an evaluation's last attempt measured. */
export function Objectives({
  of,
  objectives,
}: {
  of: string;
  objectives: Measurement[];
}): JSX.Element {
  return (
    <table className={styles.table} aria-label={`Objectives of ${of}`}>
      <thead>
        <tr>
          {['Objective', 'Value', 'Target', 'Outcome'].map(column => (
            <th key={column} scope="col" className={text.muted}>
              {column}
            </th>
          ))}
        </tr>
      </thead>
      {objectives.map(
        ({ name, value, target, outcome, reason, provider, query }, index) => (
          <tbody key={index}>
            <tr>
              <th scope="row">{name}</th>
              <td className={text.code} title={value?.toString()}>
                {value === undefined ? 'none' : shorten(value, target)}
              </td>
              <td className={text.code} data-label="target">
                {target}
              </td>
              <td>{OUTCOMES[outcome]}</td>
            </tr>
            <tr>
              <td colSpan={4}>
                {outcome !== 'met' && outcome !== 'missed' && <p>{reason}</p>}
                <p className={text.muted}>
                  {provider}:{' '}
                  <code className={text.code}>
                    <Breakable>{query}</Breakable>
                  </code>
                </p>
              </td>
            </tr>
          </tbody>
        ),
      )}
    </table>
  );
}
