import type {
  FollowedChart,
  FollowedImage,
  FollowRule,
  WorkloadDefinition,
} from '../definition';
import type { SourceDocument } from '../documents/SourceDocument';
import { error, formatPath, type Path } from '../lint/finding';
import { splitImage } from '../values/image';
import { stated } from '../values/stated';

type Written = FollowRule & { image?: string };

/** `at` is the path of the map that has these keys. */
export function readFollows(
  written: {
    image?: string;
    follow?: Written;
    containers?: Record<string, { follow?: Written }>;
  },
  document: SourceDocument,
  at: Path,
): Pick<WorkloadDefinition, 'follows'> {
  const read = (
    follow: Written | undefined,
    path: Path,
    container?: string,
  ): FollowedImage[] => {
    if (!follow) return [];
    const own = container === undefined ? written.image : undefined;
    const image = follow.image ?? (own && splitImage(own).repository);
    if (image) return [{ ...follow, image, ...stated({ container }) }];
    document.report(
      error(
        path,
        `${formatPath(path)} does not say which repository to watch`,
        'Add image under it, such as image: registry.example.com/shop/api.',
        [
          [...at, 'image'],
          [...path, 'image'],
        ],
      ),
    );
    return [];
  };
  return stated({
    follows: [
      ...read(written.follow, [...at, 'follow']),
      ...Object.entries(written.containers ?? {}).flatMap(([name, one]) =>
        read(one.follow, [...at, 'containers', name, 'follow'], name),
      ),
    ],
  });
}

export function readFollowedChart(
  follow: Partial<FollowedChart> | undefined,
  document: SourceDocument,
): FollowedChart | undefined {
  if (!follow) return undefined;
  const { chart, repo } = follow;
  if (chart && chart.startsWith('oci://') !== Boolean(repo))
    return { ...follow, chart };
  document.report(
    error(
      ['spec', 'follow'],
      'spec.follow does not name one chart',
      "Give it an oci:// address as chart, or else the chart's name as chart and its Helm repository as repo.",
      ['chart', 'repo'].map(key => ['spec', 'follow', key]),
    ),
  );
  return undefined;
}
