import {
  useEntityPresentation,
  useEntityRefLink,
} from '@backstage/plugin-catalog-react';
import { Alert } from '@backstage/ui';
import { ANNOTATION_APP } from '@throughline/backstage-plugin-common';
import { Link } from '../display/Link';
import text from '../display/text.module.css';

export interface NameHolderNoticeProps {
  app: string;
  holder: string;
  /** The holder has left the catalog, so it has no page to link to. */
  missing?: boolean;
  /** Whether this entity has a source of its own, instead of only pointing at the holder's app. */
  clash: boolean;
}

export function NameHolderNotice({
  app,
  holder,
  missing,
  clash,
}: NameHolderNoticeProps): JSX.Element {
  const linkTo = useEntityRefLink();
  const { primaryTitle } = useEntityPresentation(holder);
  return (
    <Alert
      icon
      status={clash ? 'warning' : 'info'}
      title={
        <>
          The app name {app} belongs to{' '}
          {missing ? (
            `${primaryTitle}, which is no longer in the catalog`
          ) : (
            <Link className={text.link} href={linkTo(holder)}>
              {primaryTitle}
            </Link>
          )}
        </>
      }
      description={
        clash
          ? `Nothing is deployed from this entity's source. To deploy it, set another app name in its ${ANNOTATION_APP} annotation.`
          : "This page shows that entity's deployments."
      }
    />
  );
}
