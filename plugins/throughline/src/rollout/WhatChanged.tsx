import { useApi } from '@backstage/frontend-plugin-api';
import { Button } from '@backstage/ui';
import { RiArrowDownSLine, RiArrowUpSLine } from '@remixicon/react';
import type { Rollout } from '@throughline/backstage-plugin-common';
import { useState } from 'react';
import { throughlineApiRef } from '../api/throughlineApiRef';
import { useLive } from '../api/useLive';
import { ComparedCommits } from '../commits/ComparedCommits';
import { useRolloutCommits } from '../commits/queries';
import { ReleaseDiffView } from '../diff/ReleaseDiffView';
import { FailureNotice } from '../display/FailureNotice';
import text from '../display/text.module.css';
import { releaseBefore } from './releaseBefore';
import styles from './RolloutPanel.module.css';

interface InApp {
  app: string;
  rollout: Rollout;
}

/** A rollout's release against the one that the stage had before. It is fetched on demand. */
export function WhatChanged(props: InApp): JSX.Element {
  const [open, setOpen] = useState(false);
  const Arrow = open ? RiArrowUpSLine : RiArrowDownSLine;
  return (
    <section aria-label="What changed" className={styles.changes}>
      <Button
        className={styles.ask}
        variant="secondary"
        aria-expanded={open}
        iconEnd={<Arrow aria-hidden />}
        onPress={() => setOpen(!open)}
      >
        What changed
      </Button>
      {open && <Changes key={props.rollout.id} {...props} />}
    </section>
  );
}

function Changes({ app, rollout }: InApp): JSX.Element {
  const api = useApi(throughlineApiRef);
  const { id, stage, release } = rollout;
  const { data, failure } = useLive(
    ['release before', app, id],
    async signal => ({
      from: await releaseBefore(rollout, query =>
        api.listRollouts(app, query, { signal }),
      ),
    }),
    () => 'final',
  );
  if (failure) return <FailureNotice subject="the changes" failure={failure} />;
  if (!data) return <p className={text.muted}>Loading…</p>;
  if (data.from === undefined)
    return (
      <>
        <p>
          There is nothing to compare with: no earlier release has succeeded in{' '}
          {stage}.
        </p>
        <FirstCommits app={app} rollout={rollout} />
      </>
    );
  return (
    <ReleaseDiffView app={app} stage={stage} from={data.from} to={release} />
  );
}

function FirstCommits({ app, rollout }: InApp): JSX.Element {
  return <ComparedCommits commits={useRolloutCommits(app, rollout.id)} />;
}
