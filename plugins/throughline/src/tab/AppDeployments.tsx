import { stringifyEntityRef, type Entity } from '@backstage/catalog-model';
import { Alert, Skeleton, Text } from '@backstage/ui';
import {
  ANNOTATION_APP,
  ANNOTATION_SOURCE,
} from '@throughline/backstage-plugin-common';
import { useAppStatus } from '../api/queries';
import { FailureNotice } from '../display/FailureNotice';
import { useChosenRollout } from '../rollout/useChosenRollout';
import { SourceProblems } from '../source/SourceProblems';
import { SourceBar } from '../source/SourceBar';
import { Stages } from '../stages/Stages';
import { FormerStages } from '../upkeep/FormerStages';
import { NameHolderNotice } from './NameHolderNotice';
import { useView, Views } from './Views';

export function AppDeployments({
  app,
  entity,
}: {
  app: string;
  /** Absent on the fleet page, which shows apps that have none. */
  entity?: Entity;
}): JSX.Element {
  const { data: status, failure, refresh } = useAppStatus(app);
  const {
    id: chosen,
    deliberate,
    choose,
  } = useChosenRollout(status?.stages ?? []);
  const [view] = useView();
  const hasSource = ANNOTATION_SOURCE in (entity?.metadata.annotations ?? {});

  if (entity && failure?.status === 404) {
    return (
      <Alert
        role="status"
        status="info"
        isPending
        title={`Throughline is picking up ${app}`}
        description={
          hasSource
            ? "Its stages will appear here by themselves. If that takes more than a few minutes, ask the portal's operator to look at the backend's log."
            : `Its stages will appear here once it is released or discovered in a cluster. If it already runs, check the name in this entity's annotation ${ANNOTATION_APP}.`
        }
      />
    );
  }
  if (!status) {
    return failure ? (
      <FailureNotice subject={`the deployments of ${app}`} failure={failure} />
    ) : (
      <Skeleton
        role="progressbar"
        aria-label="Loading deployments"
        width="100%"
        height={200}
      />
    );
  }

  // An app that is known only from a cluster becomes this entity's at the next look at the catalog.
  const { entityRef } = status;
  const heldByAnother =
    entityRef !== undefined &&
    entityRef.toLowerCase() !== (entity && stringifyEntityRef(entity));
  // With a source of its own, the entity meant another app, and Promote here would move the wrong one.
  const clash = heldByAnother && hasSource;
  const holder = heldByAnother && (
    <NameHolderNotice app={app} holder={entityRef} clash={clash} />
  );
  if (clash) return <>{holder}</>;

  return (
    <>
      {holder}
      {failure && (
        <FailureNotice subject="the stages" failure={failure} stale />
      )}
      <SourceProblems problems={status.source.problems} />
      <FormerStages status={status} />
      <SourceBar status={status} onChanged={refresh} />
      <Stages
        status={status}
        chosen={view === 'rollout' ? chosen : undefined}
        onChanged={started => {
          if (started) choose(started.id);
          refresh();
        }}
      />
      {status.release && (
        <Views
          app={app}
          stages={status.stages}
          chosen={chosen}
          reveal={deliberate}
          outageShown={failure !== undefined}
        />
      )}
      {status.backendVersion && (
        <Text as="p" variant="body-small" color="secondary">
          Throughline {status.backendVersion}
        </Text>
      )}
    </>
  );
}
