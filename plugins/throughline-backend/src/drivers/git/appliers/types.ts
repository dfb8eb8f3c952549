import type { LiveObject } from '../../../model/objects';

// The parts of Flux's and Argo CD's resources that say what they have applied.

export const APPLIER_KINDS = [
  'Kustomization',
  'HelmRelease',
  'Application',
] as const;

/** What applies the stage's repo. It is stored as JSON. */
export interface ApplierRef {
  kind: (typeof APPLIER_KINDS)[number];
  namespace: string;
  name: string;
}

export interface FluxStatus {
  observedGeneration?: number;
  conditions?: Array<{ type: string; status: string; reason?: string }>;
}

export interface Kustomization extends LiveObject {
  spec?: { suspend?: boolean };
  status?: FluxStatus & {
    /** Such as `main@sha1:…`. Flux sets it once its health checks have passed. */
    lastAppliedRevision?: string;
    /** For an OCI source: the commit that the artifact was built from. */
    lastAppliedOriginRevision?: string;
  };
}

export interface HelmRelease extends LiveObject {
  spec?: {
    suspend?: boolean;
    chart?: {
      spec?: {
        chart?: string;
        reconcileStrategy?: string;
        valuesFiles?: string[];
        sourceRef?: { kind?: string };
      };
    };
    valuesFrom?: object[];
  };
  status?: FluxStatus & {
    history?: Array<{
      version: number;
      status: string;
      chartVersion: string;
      lastDeployed: string;
    }>;
  };
}

interface Resolved {
  revision?: string;
  revisions?: string[];
}

export interface Application extends LiveObject {
  status?: { sync?: Resolved & { status?: string }; history?: Resolved[] };
}

/** What one applier says of one value. */
export interface Report {
  /** Such as "Kustomization flux-system/apps". */
  by: string;
  /** The commit that it has applied, which may be abbreviated, or another repo's. */
  commit?: string;
  /** Why the value may be missing, whichever commit that is. */
  obstacle?: string;
  /** Nothing shows that it reads the value's file, so its commit proves nothing. */
  unrelated?: boolean;
}
