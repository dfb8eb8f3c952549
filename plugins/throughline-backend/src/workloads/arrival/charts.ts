import type { LiveWorkload } from '../kinds/types';

const LONGEST_LABEL = 63;

export interface LabelledChart {
  label: string;
  name: string;
  version: string;
}

/** Most charts put their name and version in a label. Older ones call it `chart`. */
export function chartOf({ object }: LiveWorkload): LabelledChart | undefined {
  const { labels = {} } = object.metadata;
  const label = labels['helm.sh/chart'] ?? labels.chart ?? '';
  const [, name, version] = /^(.+?)-v?(\d+\.\d+\.\d.*)/.exec(label) ?? [];
  return name ? { label, name, version } : undefined;
}

/** Undefined if the label cannot tell: it may have been cut short, or the version is a range. */
export function isChartVersion(
  { label, version }: LabelledChart,
  released: string,
): boolean | undefined {
  const [, wanted, build] =
    /^v?(\d+\.\d+\.\d+(?:-[\w.-]+)?)(?:\+(.*))?$/.exec(released) ?? [];
  if (!wanted || label.length >= LONGEST_LABEL) return undefined;
  // A label has "_" for "+". Flux puts build metadata of its own there, so another one proves nothing.
  const [found, foundBuild] = version.split('_');
  if (found !== wanted) return false;
  return build === undefined || build === foundBuild || undefined;
}
