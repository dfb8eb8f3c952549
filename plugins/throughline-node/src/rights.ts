/** Verbs on one Kubernetes resource that a stage uses. `throughline doctor` checks that the backend has them. */
export interface Right {
  group: string;
  /** With its subresource, as in `pods/log`. */
  resource: string;
  verbs: string[];
  /** Set if only the object of this name is used. */
  name?: string;
  /** Where it is needed, if not in the stage's own namespace. */
  place?: { cluster: string; namespace: string };
  /** No binding in a namespace can grant it. */
  clusterWide?: boolean;
  /** What is lost without it, where rollouts still work. */
  otherwise?: string;
}
