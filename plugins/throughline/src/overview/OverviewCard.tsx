import { stringifyEntityRef, type Entity } from '@backstage/catalog-model';
import { useEntity, useEntityRefLink } from '@backstage/plugin-catalog-react';
import { Card, Skeleton } from '@backstage/ui';
import {
  ANNOTATION_SOURCE,
  getAppName,
} from '@throughline/backstage-plugin-common';
import { useId } from 'react';
import { Link } from '../display/Link';
import { useAppStatus } from '../api/queries';
import { FailureNotice } from '../display/FailureNotice';
import text from '../display/text.module.css';
import { TAB_PATH } from '../routes';
import tab from '../tab/DeploymentsTab.module.css';
import { NameHolderNotice } from '../tab/NameHolderNotice';
import styles from './OverviewCard.module.css';
import { StageSummary } from './StageSummary';

export function OverviewCard(): JSX.Element | null {
  const { entity } = useEntity();
  const tabHref = `${useEntityRefLink()(entity)}/${TAB_PATH}`;
  const id = useId();
  const app = getAppName(entity);
  if (app === undefined) return null;
  return (
    <Card role="region" aria-labelledby={id}>
      <div className={`${tab.tab} ${styles.content}`}>
        <div className={styles.header}>
          <h3 id={id}>Deployments</h3>
          <Link className={text.link} href={tabHref}>
            Open deployments
          </Link>
        </div>
        <Content key={app} app={app} entity={entity} tabHref={tabHref} />
      </div>
    </Card>
  );
}

function Content({
  app,
  entity,
  tabHref,
}: {
  app: string;
  entity: Entity;
  tabHref: string;
}): JSX.Element {
  const { data: status, failure } = useAppStatus(app);
  if (failure?.status === 404)
    return <p role="status">Throughline has not picked up {app} yet.</p>;
  const notice = failure && (
    <FailureNotice
      subject={`the deployments of ${app}`}
      failure={failure}
      stale={!!status}
    />
  );
  if (!status)
    return (
      notice ?? (
        <Skeleton
          role="progressbar"
          aria-label="Loading deployments"
          width="100%"
          height={120}
        />
      )
    );
  const holder = status.entityRef;
  // With a source of its own, the entity meant another app than the one that has this name.
  if (
    holder &&
    holder.toLowerCase() !== stringifyEntityRef(entity) &&
    ANNOTATION_SOURCE in (entity.metadata.annotations ?? {})
  )
    return (
      <NameHolderNotice
        app={app}
        holder={holder}
        missing={status.entityMissing}
        clash
      />
    );
  return (
    <>
      {notice}
      <StageSummary
        status={status}
        outage={failure?.message}
        tabHref={tabHref}
      />
    </>
  );
}
