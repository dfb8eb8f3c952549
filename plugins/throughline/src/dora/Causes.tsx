import { Button } from '@backstage/ui';
import type { AppDora } from '@throughline/backstage-plugin-common';
import { useState } from 'react';
import { Link } from '../display/Link';
import text from '../display/text.module.css';
import { useAppLink } from '../fleet/links';
import styles from './Dora.module.css';

const AT_FIRST = 3;

/** The apps that weigh most in one measure, each with its own figure and a link to its history. */
export function Causes({
  title,
  apps,
  figure,
}: {
  title: string;
  apps: AppDora[];
  figure(app: AppDora): string | undefined;
}): JSX.Element {
  const linkTo = useAppLink();
  const [all, setAll] = useState(false);
  return (
    <div className={styles.causes} role="group" aria-label={title}>
      <strong>{title}</strong>
      <ol>
        {(all ? apps : apps.slice(0, AT_FIRST)).map(app => (
          <li key={app.app}>
            <Link className={text.link} href={`${linkTo(app)}?view=history`}>
              {app.app}
            </Link>{' '}
            <span className={text.unbroken}>{figure(app)}</span>
          </li>
        ))}
      </ol>
      {apps.length > AT_FIRST && (
        <Button variant="tertiary" onPress={() => setAll(!all)}>
          {all ? 'Show fewer' : `Show ${apps.length - AT_FIRST} more`}
        </Button>
      )}
    </div>
  );
}
