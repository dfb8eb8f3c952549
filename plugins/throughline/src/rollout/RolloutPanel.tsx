import { Flex, Skeleton } from '@backstage/ui';
import { useTracedRollout, type TracedRollout } from '../api/queries';
import { CanarySection } from '../canary/CanarySection';
import { FailureNotice } from '../display/FailureNotice';
import { Section } from '../display/Section';
import { useOrigins } from '../commits/queries';
import { LineagePicture } from '../lineage/LineagePicture';
import { Checks } from './Checks';
import { Deliveries } from './Deliveries';
import { Metadata } from './Metadata';
import { Outcome } from './Outcome';
import { Phases } from './Phases';
import { RolloutHeader } from './RolloutHeader';
import styles from './RolloutPanel.module.css';
import { Warnings } from './Warnings';
import { WhatChanged } from './WhatChanged';
import { Why } from './Why';
import { Workloads } from './Workloads';

export interface RolloutPanelProps {
  app: string;
  id: string;
  /** Whether to scroll to the rollout if it is out of sight, as it is below many stages. */
  reveal: boolean;
  /** Whether the page already says that it is out of date. Once is enough. */
  outageShown: boolean;
}

export function RolloutPanel({
  app,
  id,
  reveal,
  outageShown,
}: RolloutPanelProps): JSX.Element {
  const { data, failure } = useTracedRollout(app, id);
  if (!data) {
    return failure ? (
      <FailureNotice subject="this rollout" failure={failure} />
    ) : (
      <Skeleton
        role="progressbar"
        aria-label="Loading the rollout"
        width="100%"
        height={400}
      />
    );
  }
  return (
    <>
      {failure && !outageShown && (
        <FailureNotice subject="this rollout" failure={failure} stale />
      )}
      <LoadedRollout app={app} reveal={reveal} {...data} />
    </>
  );
}

function LoadedRollout({
  app,
  detail,
  lineage,
  reveal,
}: TracedRollout & { app: string; reveal: boolean }): JSX.Element {
  const { rollout, release } = detail;
  const origins = useOrigins(app, rollout);
  return (
    <section
      className={styles.panel}
      aria-label={`Release ${rollout.release} in ${rollout.stage}`}
    >
      <RolloutHeader app={app} detail={detail} reveal={reveal} />
      <Outcome app={app} detail={detail} />
      <Warnings rollout={rollout} />
      <Why app={app} detail={detail} />
      <Phases detail={detail} spans={lineage.rollouts[0]?.spans ?? []} />
      {detail.canary && (
        <CanarySection app={app} rollout={rollout} canary={detail.canary} />
      )}
      <Section title="Lineage">
        <LineagePicture lineage={lineage} release={release} origins={origins} />
      </Section>
      <WhatChanged app={app} rollout={rollout} />
      <div className={styles.columns}>
        <Flex direction="column" gap="5">
          {detail.deliveries && (
            <Section title="Delivery">
              <Deliveries deliveries={detail.deliveries} />
            </Section>
          )}
          <Section title="Checks">
            <Checks app={app} rollout={rollout} checks={detail.checks} />
          </Section>
        </Flex>
        <Flex direction="column" gap="5">
          <Section title="Workloads in this release">
            <Workloads
              workloads={detail.workloads}
              images={detail.release.images}
            />
          </Section>
          <Section title="Metadata">
            <Metadata app={detail.metadata} workloads={detail.workloads} />
          </Section>
        </Flex>
      </div>
    </section>
  );
}
