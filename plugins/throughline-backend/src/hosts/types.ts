/** One host of an Ingress, or of a stage's Ingresses together. */
export interface HostUse {
  /** In lower case, with no last dot. It may start with `*.`. */
  host: string;
  /** With no last slash, but for `/`. None if the host is only in a certificate. */
  paths: string[];
  /** The Ingress is FIAAS's, or of its mode. */
  fiaas: boolean;
}

/** A host that a stage has in the database. */
export interface HostClaim extends HostUse {
  app: string;
  stage: string;
  cluster: string;
  /** `reserved`: the app's newest release wants it there. `served`: a rollout may have written it. */
  state: 'reserved' | 'served';
}
