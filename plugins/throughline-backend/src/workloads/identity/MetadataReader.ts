import type { LiveWorkload } from '../kinds/types';

type Pairs = Record<string, string>;
type Side = { labels?: Pairs; annotations?: Pairs } | undefined;

export interface MetadataValue {
  key: string;
  value: string;
}

// Keptn's key first, then what it falls back on, or what its first proposal called the same.
const OTHER_KEYS = {
  app: ['keptn.sh/app', 'app.kubernetes.io/part-of', 'k8s.io/part-of'],
  workload: ['keptn.sh/workload', 'app.kubernetes.io/name'],
  version: ['keptn.sh/version', 'app.kubernetes.io/version'],
  container: ['keptn.sh/container'],
  metadata: ['keptn.sh/metadata'],
  'pre-deployment-tasks': [
    'keptn.sh/pre-deployment-tasks',
    'keptn.sh/pre-task',
  ],
  'post-deployment-tasks': [
    'keptn.sh/post-deployment-tasks',
    'keptn.sh/post-task',
  ],
  'pre-deployment-evaluations': ['keptn.sh/pre-deployment-evaluations'],
  'post-deployment-evaluations': ['keptn.sh/post-deployment-evaluations'],
  ignore: [],
};

export type EntryName = keyof typeof OTHER_KEYS;

/** Reads a workload's annotations and labels: ours first, then in Keptn's order. An empty value is none. */
export class MetadataReader {
  /** The pod template and the object, the one that wins first. */
  readonly sides: Side[];
  readonly #identitySides: Side[];

  constructor({ object, template }: LiveWorkload) {
    const templateNamesIt =
      find([template.metadata], OTHER_KEYS.workload) !== undefined;
    this.sides = templateNamesIt
      ? [template.metadata, object.metadata]
      : [object.metadata, template.metadata];
    this.#identitySides = templateNamesIt ? [template.metadata] : this.sides;
  }

  /** From either side. */
  read(name: EntryName): MetadataValue | undefined {
    return (
      find(this.sides, [`throughline.dev/${name}`]) ??
      find(this.sides, OTHER_KEYS[name])
    );
  }

  /** As Keptn does, which ignores the object where the pod template names the workload. Our own keys always count. */
  readIdentity(
    name: 'app' | 'workload' | 'version' | 'container',
  ): MetadataValue | undefined {
    return (
      find(this.sides, [`throughline.dev/${name}`]) ??
      find(this.#identitySides, OTHER_KEYS[name])
    );
  }
}

function find(sides: Side[], keys: string[]): MetadataValue | undefined {
  for (const side of sides) {
    for (const key of keys) {
      const value = side?.annotations?.[key]?.trim() || side?.labels?.[key];
      if (value) return { key, value };
    }
  }
  return undefined;
}
