import type {
  MetadataEntry,
  WorkloadProgress,
} from '@throughline/backstage-plugin-common';
import text from '../display/text.module.css';
import { Breakable } from '../display/Breakable';
import styles from './Metadata.module.css';

export interface MetadataProps {
  app: MetadataEntry[];
  workloads: WorkloadProgress[];
}

/** The app's metadata once, then only what each workload adds to it or changes. */
export function Metadata({ app, workloads }: MetadataProps): JSX.Element {
  const inherited = new Map(app.map(entry => [entry.key, entry]));
  const isOwn = ({ key, value, from }: MetadataEntry): boolean =>
    inherited.get(key)?.value !== value || inherited.get(key)?.from !== from;
  const groups = [
    { title: 'The whole app', entries: app },
    ...workloads.map(({ name, metadata }) => ({
      title: `Only ${name}`,
      entries: metadata.filter(isOwn),
    })),
  ].filter(group => group.entries.length > 0);

  if (groups.length === 0)
    return <p className={text.muted}>This rollout has no metadata.</p>;
  return (
    <table className={styles.table}>
      <thead className={text.muted}>
        <tr>
          <th scope="col">Key</th>
          <th scope="col">Value</th>
          <th scope="col">From</th>
        </tr>
      </thead>
      {groups.map(({ title, entries }) => (
        <tbody key={title} aria-label={title}>
          <tr>
            <th scope="rowgroup" colSpan={3} className={styles.group}>
              {title}
            </th>
          </tr>
          {entries.map(({ key, value, from }) => {
            const replaced = inherited.get(key)?.value ?? value;
            return (
              <tr key={key}>
                <th scope="row">
                  <Breakable>{key}</Breakable>
                </th>
                <td>
                  <Breakable>{value}</Breakable>{' '}
                  {replaced !== value && (
                    <span className={text.muted}>instead of {replaced}</span>
                  )}
                </td>
                <td className={text.muted} data-label="from">
                  {from}
                </td>
              </tr>
            );
          })}
        </tbody>
      ))}
    </table>
  );
}
