import type { FiaasOrigin } from '@throughline/backstage-plugin-spec';
import type { LiveObject } from './objects';

export const FIAAS_API_VERSION = 'fiaas.schibsted.io/v1';

export interface Application extends LiveObject {
  spec?: unknown;
}

/** One form of an Application, as it was taken. It is stored as JSON: see database/format.ts. */
export interface FiaasDeployment {
  /** Of its spec and deployment id. */
  digest: string;
  generation?: number;
  app: string;
  stage: string;
  origin: FiaasOrigin;
  /** Absent if it was refused. */
  release?: number;
  /** Why it was refused. */
  errors: string[];
}
