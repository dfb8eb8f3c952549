import type {
  ArtifactDefinition,
  FollowRule,
  ManifestsOverride,
} from '../definition';
import type { SourceDocument } from '../documents/SourceDocument';
import { error } from '../lint/finding';
import { stated } from '../values/stated';
import { isRemoteChart } from './sourceFor';

/** A source as it is written. */
export type WrittenSource = ManifestsOverride & {
  helm?: { follow?: FollowRule };
};

/** A chart that is followed is an artifact of the release, so that its version carries over, and stays out once rejected, as theirs do. */
export function readFollowedChartOf(
  name: string,
  { helm }: WrittenSource,
  stages: Record<string, WrittenSource>,
  document: SourceDocument,
): ArtifactDefinition | undefined {
  for (const [stage, layer] of Object.entries(stages))
    if (layer.helm?.follow)
      document.add({
        ...error(
          ['spec', 'stages', stage, 'helm', 'follow'],
          'a release takes one version of a followed chart through every stage',
          'Move follow to spec.helm.',
        ),
        atKey: true,
      });
  if (!helm?.follow) return undefined;
  const { chart, repo, version, follow } = helm;
  const refuse = (message: string, fix: string) => {
    const basis = ['chart', 'repo', 'version'].map(key => [
      'spec',
      'helm',
      key,
    ]);
    document.report(error(['spec', 'helm', 'follow'], message, fix, basis));
    return undefined;
  };
  if (!chart || !isRemoteChart(helm))
    return refuse(
      'only a remote chart in spec.helm can be followed',
      'Remove follow: each change of a chart in the repo is released anyway.',
    );
  if (!version)
    return refuse(
      'a followed chart needs a version to start from',
      'Add version to spec.helm, such as 1.4.0.',
    );
  if (follow.tag && repo)
    return refuse(
      'a Helm repository has no tags',
      'Follow semver or a pattern.',
    );
  return {
    name,
    version,
    follow: { ...follow, chart, ...stated({ repo }) },
    ofManifests: true,
  };
}
