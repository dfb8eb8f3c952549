import type { AppStatus, Release } from '@throughline/backstage-plugin-common';
import { Age } from '../display/Age';
import { Breakable } from '../display/Breakable';
import { Fact, Facts } from '../display/Facts';
import { Named } from '../display/Named';
import text from '../display/text.module.css';
import { FollowFacts, Pins } from './ImageFacts';
import { ManifestsFacts } from './ManifestsFacts';

export function SourceSummary({ status }: { status: AppStatus }): JSX.Element {
  const { release, source, pipeline, stages } = status;
  const noSource = stages.some(stage => !stage.traits.promotable)
    ? 'none; its workloads were found in the cluster'
    : 'none';
  return (
    <Facts>
      <Fact label="Newest release">
        {release ? (
          <>
            {release.id}
            {release.version && ` (version ${release.version})`}, cut{' '}
            <Age of={release.createdAt} /> <Named>{originOf(release)}</Named>
            {release.rejected && (
              <strong title={release.rejected.reason}>
                , rejected by <Named>{release.rejected.by}</Named>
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
          <code className={text.code}>
            <Breakable>{source.location}</Breakable>
          </code>
        ) : (
          noSource
        )}
      </Fact>
      <ManifestsFacts manifests={release?.manifests} />
      {!!release?.images?.length && (
        <Fact label="Images">
          <Pins images={release.images} />
        </Fact>
      )}
      <FollowFacts follows={status.follows} />
    </Facts>
  );
}

function originOf({ cause, createdBy }: Release): string {
  if (cause === 'discovery') return 'from what runs in the cluster';
  if (cause === 'application') return 'from a FIAAS Application';
  if (cause === 'registry') return 'from a new tag';
  return createdBy ? `by ${createdBy}` : 'from the source';
}
