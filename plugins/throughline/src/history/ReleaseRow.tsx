import { Checkbox } from '@backstage/ui';
import type {
  Release,
  ReleasePage,
} from '@throughline/backstage-plugin-common';
import { Link } from '../display/Link';
import { Age } from '../display/Age';
import { Breakable } from '../display/Breakable';
import { CopyableId } from '../display/CopyableId';
import { Fact, Facts } from '../display/Facts';
import { State } from '../display/State';
import text from '../display/text.module.css';
import { useNames } from '../display/useNames';
import { DECISIONS } from '../rollout/decisionWords';
import { rolloutHref } from '../rollout/useChosenRollout';
import { ManifestsFacts } from '../source/ManifestsFacts';
import styles from './History.module.css';
import { Verdicts } from './Verdicts';

const CAUSES: Record<Release['cause'], string> = {
  source: 'from the repo',
  request: 'on request',
  application: 'from a FIAAS Application',
  discovery: 'found in the cluster',
  registry: 'from a new tag',
};

const CURRENT = { all: 'current', some: 'current in some workloads' };

type ReleaseRowProps = ReleasePage['items'][number] & {
  picked: boolean;
  onToggle(): void;
};

export function ReleaseRow({
  release,
  rollouts,
  verdicts,
  picked,
  onToggle,
}: ReleaseRowProps): JSX.Element {
  const { id, createdBy } = release;
  const withNames = useNames();
  const metadata = Object.entries(release.metadata)
    .map(([key, value]) => `${key}=${value}`)
    .join(', ');
  return (
    <tr data-picked={picked || undefined}>
      <td>
        <Checkbox
          aria-label={`Compare release ${id}`}
          isSelected={picked}
          onChange={onToggle}
        />
      </td>
      <th scope="row">
        <strong>Release {id}</strong> {release.version}
        <p className={text.muted}>
          <Age of={release.createdAt} />,{' '}
          {createdBy ? `by ${withNames(createdBy)}` : CAUSES[release.cause]}
        </p>
      </th>
      <td>
        <Facts>
          {release.workloads.map(({ name, version, image }) => (
            <Fact key={name} label={name}>
              <code className={text.code} title={image}>
                <Breakable>{version}</Breakable>{' '}
              </code>
            </Fact>
          ))}
          <ManifestsFacts manifests={release.manifests} />
          {Object.entries(release.artifacts).map(([name, version]) => (
            <Fact key={name} label={name}>
              <code className={text.code}>
                <Breakable>{version}</Breakable>
              </code>
            </Fact>
          ))}
          {release.commit && (
            <Fact label="commit">
              <CopyableId
                label={`the commit of release ${id}`}
                value={release.commit}
              />
            </Fact>
          )}
        </Facts>
        {metadata && (
          <p className={styles.metadata} title={metadata}>
            {metadata}
          </p>
        )}
      </td>
      <td>
        {rollouts.length === 0 && (
          <p className={text.muted}>Not rolled out to any stage</p>
        )}
        <ul className={styles.rollouts}>
          {rollouts.map(rollout => {
            const { stage, state, decision, current } = rollout;
            const notes = [
              decision && DECISIONS[decision.kind].tag,
              state !== 'Succeeded' && state,
              current && CURRENT[current],
            ]
              .filter(Boolean)
              .join(', ')
              .toLowerCase();
            return (
              <li key={rollout.id}>
                <Link
                  className={styles.rollout}
                  href={rolloutHref(rollout.id)}
                  title={withNames(rollout.reason)}
                  data-live={current}
                  aria-label={`Release ${id} in ${stage}: ${notes || 'succeeded'}`}
                >
                  <State state={state} iconOnly />
                  {stage}{' '}
                  {notes && <span className={styles.notes}>{notes}</span>}
                </Link>
              </li>
            );
          })}
        </ul>
        <Verdicts release={release} verdicts={verdicts} />
      </td>
    </tr>
  );
}
