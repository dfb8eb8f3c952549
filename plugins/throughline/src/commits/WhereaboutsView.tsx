import {
  RiCheckboxBlankCircleLine,
  RiCheckboxCircleFill,
  RiContrastLine,
} from '@remixicon/react';
import {
  formatFirstRelease,
  repoName,
  type StageWhereabouts,
  type Whereabouts,
} from '@throughline/backstage-plugin-common';
import { Age } from '../display/Age';
import text from '../display/text.module.css';
import { HostLink } from './HostLink';
import styles from './whereabouts.module.css';

const ANSWERS = {
  yes: { word: 'Running', Icon: RiCheckboxCircleFill },
  partly: { word: 'Partly running', Icon: RiContrastLine },
  no: { word: 'Not running', Icon: RiCheckboxBlankCircleLine },
};

/** A commit or a pull request, the first release that holds it, and the stages that run it. */
export function WhereaboutsView({
  found,
}: {
  found: Whereabouts;
}): JSX.Element {
  const { repo, sha, url, subject, pullRequest, mergedAs, stages } = found;
  const isPullRequest = url === pullRequest?.url;
  return (
    <div className={styles.whereabouts}>
      <div>
        <p className={styles.subject}>
          <HostLink url={url}>
            {isPullRequest ? `#${pullRequest.number}` : sha.slice(0, 7)}
          </HostLink>{' '}
          <bdi>{subject}</bdi>
        </p>
        <p className={text.muted}>
          {isPullRequest ? 'A pull request' : 'A commit'} in{' '}
          <HostLink url={repo}>{repoName(repo)}</HostLink>
          {pullRequest && !isPullRequest && (
            <>
              , from{' '}
              <HostLink url={pullRequest.url}>
                {`#${pullRequest.number}`}
              </HostLink>{' '}
              <bdi>{pullRequest.title}</bdi>
            </>
          )}
          {mergedAs && `, merged as ${mergedAs.slice(0, 7)}`}
        </p>
      </div>
      <p>{formatFirstRelease(found)}</p>
      <ul aria-label="Stages" className={styles.stages}>
        {stages.map(stage => (
          <InStage key={stage.name} stage={stage} />
        ))}
      </ul>
    </div>
  );
}

function InStage({ stage }: { stage: StageWhereabouts }): JSX.Element {
  const { name, running, partly, since, reason } = stage;
  const otherwise = partly ? 'partly' : 'no';
  const answer = running ? 'yes' : otherwise;
  const { word, Icon } = ANSWERS[answer];
  return (
    <li>
      <strong>{name}</strong>{' '}
      <span className={styles.answer} data-answer={answer}>
        <Icon size={16} aria-hidden />
        {word}
      </span>{' '}
      <span className={styles.reason}>
        {reason}.
        {since && (
          <>
            {' '}
            It arrived <Age of={since} />.
          </>
        )}
      </span>
    </li>
  );
}
