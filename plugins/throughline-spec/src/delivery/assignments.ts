import type {
  AppDefinition,
  SourceSelector,
  WorkloadDefinition,
} from '../definition';
import { splitImage } from '../values/image';

/** One value that a release sets in manifests that others keep. */
export type Assignment = {
  source?: SourceSelector;
  /** Whose value it is. */
  of: { kind: 'workload' | 'artifact'; name: string };
  value: string;
} & (
  | { field: 'revision' }
  /** `key` is the image's name in the manifests, and `value` the whole new image. */
  | { field: 'kustomize-image'; key: string }
  | { field: 'helm-value'; key: string }
);

export interface ReleasedVersions {
  definition: AppDefinition;
  workloads: Array<{ name: string; image: string }>;
  artifacts: Record<string, string>;
}

export function assignmentsOf({
  definition,
  workloads,
  artifacts,
}: ReleasedVersions): Assignment[] {
  return [
    ...(definition.artifacts ?? []).flatMap(
      ({ name, set = {}, ofManifests }): Assignment[] => {
        const value = artifacts[name];
        if (value === undefined || ofManifests) return [];
        const base = {
          source: set.source,
          of: { kind: 'artifact', name },
          value,
        } as const;
        return [
          set.helm === undefined
            ? { ...base, field: 'revision' }
            : { ...base, field: 'helm-value', key: set.helm },
        ];
      },
    ),
    ...definition.workloads.flatMap(workload =>
      workloads
        .filter(({ name }) => name === workload.name)
        .flatMap(({ image }) => imageAssignments(workload, image)),
    ),
  ];
}

export function imageAssignments(
  { name, set = {} }: WorkloadDefinition,
  image: string,
): Assignment[] {
  const base = { source: set.source, of: { kind: 'workload', name } } as const;
  const { repository, tag, digest } = splitImage(image);
  const { helm } = set;
  if (!helm)
    return [
      {
        ...base,
        field: 'kustomize-image',
        key: set.kustomize?.image ?? repository,
        value: image,
      },
    ];
  const [, registry = 'docker.io', path = repository] =
    /^(localhost|[^/.:]*[.:][^/]*)\/(.*)$/.exec(repository) ?? [];
  const bare = tag ?? 'latest';
  const withDigest = digest ? `${bare}@${digest}` : bare;
  const parts: Array<[key: string | undefined, value: string]> = [
    [helm.image, image],
    [helm.registry, registry],
    [helm.repository, helm.registry ? path : repository],
    // With no key of its own, the digest rides on the tag, so that the image stays pinned.
    [helm.tag, (helm.digest ?? helm.tagWithDigest) ? bare : withDigest],
    [helm.tagWithDigest, withDigest],
    [helm.digest, digest ?? ''],
  ];
  return parts.flatMap(([key, value]): Assignment[] =>
    key === undefined ? [] : [{ ...base, field: 'helm-value', key, value }],
  );
}
