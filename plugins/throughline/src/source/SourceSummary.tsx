import type { AppStatus, Release } from '@throughline/backstage-plugin-common';
import { Age } from '../display/Age';
import { Fact, Facts } from '../display/Facts';
import { formatActor } from '../display/format';
import text from '../display/text.module.css';

export function SourceSummary({ status }: { status: AppStatus }): JSX.Element {
  const { release, source, pipeline, stages } = status;
  const noSource = stages.some(stage => !stage.traits.promotable)
    ? 'none; its workloads are discovered'
    : 'none';
  return (
    <Facts>
      <Fact label="Newest release">
        {release ? (
          <>
            {release.id}
            {release.version && ` (version ${release.version})`}, cut{' '}
            <Age of={release.createdAt} /> {originOf(release)}
            {release.rejected && (
              <strong title={release.rejected.reason}>
                , rejected by {formatActor(release.rejected.by)}
              </strong>
            )}
          </>
        ) : (
          'none yet'
        )}
      </Fact>
      <Fact label="Pipeline">{pipeline}</Fact>
      <Fact label="Source">
        {source.location ? (
          <code className={text.code}>{source.location}</code>
        ) : (
          noSource
        )}
      </Fact>
    </Facts>
  );
}

function originOf({ cause, createdBy }: Release): string {
  if (cause === 'discovery') return 'from what runs in the cluster';
  if (cause === 'application') return 'from a FIAAS Application';
  return createdBy ? `by ${formatActor(createdBy)}` : 'from the source';
}
