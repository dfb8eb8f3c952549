import type { JsonObject } from '@backstage/types';
import type { Manifest } from '@throughline/backstage-plugin-spec';

type Pairs = Record<string, string>;

export type PodTemplate = JsonObject & {
  metadata?: { labels?: Pairs; annotations?: Pairs };
  spec?: { serviceAccountName?: string };
};

/** Among a workload's rendered objects, only the one that runs its pods has a template, whatever its kind. */
export function podTemplateOf({ spec }: Manifest): PodTemplate | undefined {
  return spec?.template as PodTemplate | undefined;
}
