import type {
  CoreV1Event,
  V1ConfigMap,
  V1Deployment,
  V1Job,
  V1ManagedFieldsEntry,
  V1ObjectMeta,
  V1ResourceQuota,
  V1ServiceAccount,
} from '@kubernetes/client-node';
import type { KeptPod } from './keptPods';

/** A client type as it is on the wire, where times are text. */
export type Wire<T> = T extends Date
  ? string
  : T extends object
    ? { [K in keyof T]: Wire<T[K]> }
    : T;

/** An object that the API server returned. */
export interface LiveObject {
  metadata: Wire<V1ObjectMeta> & {
    name: string;
    namespace: string;
    uid: string;
    resourceVersion: string;
  };
  /** What a cache keeps of a workload's field managers. See kubernetes/editors.ts. */
  editors?: Array<Wire<V1ManagedFieldsEntry>>;
}

export type Deployment = Wire<V1Deployment> & LiveObject;
export type Job = Wire<V1Job> & LiveObject;
export type Pod = Wire<KeptPod> & LiveObject;

export interface Certificate extends LiveObject {
  spec?: { dnsNames?: string[] };
  status?: {
    notAfter?: string;
    conditions?: Array<{
      type: string;
      status: string;
      message?: string;
      observedGeneration?: number;
    }>;
  };
}

const RESOURCES = {
  Application: ['apis/fiaas.schibsted.io/v1', 'applications'],
  ApplicationStatus: ['apis/fiaas.schibsted.io/v1', 'application-statuses'],
  ArgoApplication: ['apis/argoproj.io/v1alpha1', 'applications'],
  ArgoApplicationSet: ['apis/argoproj.io/v1alpha1', 'applicationsets'],
  Certificate: ['apis/cert-manager.io/v1', 'certificates'],
  ConfigMap: ['api/v1', 'configmaps'],
  ControllerRevision: ['apis/apps/v1', 'controllerrevisions'],
  CronJob: ['apis/batch/v1', 'cronjobs'],
  CustomResourceDefinition: [
    'apis/apiextensions.k8s.io/v1',
    'customresourcedefinitions',
  ],
  DaemonSet: ['apis/apps/v1', 'daemonsets'],
  Deployment: ['apis/apps/v1', 'deployments'],
  Event: ['api/v1', 'events'],
  FluxKustomization: ['apis/kustomize.toolkit.fluxcd.io/v1', 'kustomizations'],
  HelmRelease: ['apis/helm.toolkit.fluxcd.io/v2', 'helmreleases'],
  HorizontalPodAutoscaler: ['apis/autoscaling/v2', 'horizontalpodautoscalers'],
  HTTPRoute: ['apis/gateway.networking.k8s.io/v1', 'httproutes'],
  Ingress: ['apis/networking.k8s.io/v1', 'ingresses'],
  Job: ['apis/batch/v1', 'jobs'],
  KeptnApp: ['apis/lifecycle.keptn.sh/v1', 'keptnapps'],
  NetworkPolicy: ['apis/networking.k8s.io/v1', 'networkpolicies'],
  PersistentVolumeClaim: ['api/v1', 'persistentvolumeclaims'],
  Pod: ['api/v1', 'pods'],
  PodDisruptionBudget: ['apis/policy/v1', 'poddisruptionbudgets'],
  ReplicaSet: ['apis/apps/v1', 'replicasets'],
  ResourceQuota: ['api/v1', 'resourcequotas'],
  Role: ['apis/rbac.authorization.k8s.io/v1', 'roles'],
  RoleBinding: ['apis/rbac.authorization.k8s.io/v1', 'rolebindings'],
  Rollout: ['apis/argoproj.io/v1alpha1', 'rollouts'],
  ScaledObject: ['apis/keda.sh/v1alpha1', 'scaledobjects'],
  Secret: ['api/v1', 'secrets'],
  Service: ['api/v1', 'services'],
  ServiceAccount: ['api/v1', 'serviceaccounts'],
  StatefulSet: ['apis/apps/v1', 'statefulsets'],
} as const;

/** One that Throughline's own code names, in the version above. */
export type KnownKind = keyof typeof RESOURCES;

/** Any other is written as kubectl takes it, `KIND.VERSION.GROUP`, and is found by the cluster's discovery. These are stored. */
export type Kind = KnownKind | `${string}.${string}`;

interface Shapes {
  Certificate: Certificate;
  ConfigMap: Wire<V1ConfigMap> & LiveObject;
  Deployment: Deployment;
  Event: Wire<CoreV1Event> & LiveObject;
  Job: Job;
  Pod: Pod;
  ResourceQuota: Wire<V1ResourceQuota> & LiveObject;
  ServiceAccount: Wire<V1ServiceAccount> & LiveObject;
}

export type ObjectOf<K extends Kind> = K extends keyof Shapes
  ? Shapes[K]
  : LiveObject;

/** The kinds that are watched only to follow a rollout. A change to any other may be drift. */
export const FOLLOWED_KINDS: Kind[] = ['Certificate', 'Job', 'Pod'];

export function isKnownKind(kind: string): kind is KnownKind {
  return Object.hasOwn(RESOURCES, kind);
}

/** For a name with no version. Use `kindOf` for an object. */
export function toKind(kind: string): KnownKind {
  if (!isKnownKind(kind))
    throw new Error(`Throughline does not manage objects of kind ${kind}.`);
  return kind;
}

export function kindOf({
  apiVersion,
  kind,
}: {
  apiVersion: string;
  kind: string;
}): Kind {
  if (isKnownKind(kind) && typeOf(kind).apiVersion === apiVersion) return kind;
  return `${kind}.${apiVersion.split('/').reverse().join('.')}`;
}

/** `name` is as objects state it. The core group is the empty text. */
export function typeOf(kind: Kind): {
  name: string;
  group: string;
  apiVersion: string;
} {
  if (isKnownKind(kind)) {
    const apiVersion = RESOURCES[kind][0].replace(/^apis?\//, '');
    const group = apiVersion.split('/').at(-2) ?? '';
    return { name: kind.replace(/^(Argo|Flux)/, ''), group, apiVersion };
  }
  const [name, version, ...labels] = kind.split('.');
  const group = labels.join('.');
  return { name, group, apiVersion: group ? `${group}/${version}` : version };
}

/** The same for each version of a kind, such as `Service.serving.knative.dev`, or `Service` in the core group. */
export function groupKindOf(kind: Kind): string {
  const { name, group } = typeOf(kind);
  return group ? `${name}.${group}` : name;
}

/** Such as "ServiceMonitor api". */
export function titleOfRef(ref: { kind: Kind; name: string }): string {
  return `${typeOf(ref.kind).name} ${ref.name}`;
}

/** Where the API serves a kind. */
export interface Resource {
  /** Such as `apis/apps/v1`. */
  root: string;
  plural: string;
  namespaced: boolean;
}

export function resourceOf(kind: KnownKind): Resource {
  const [root, plural] = RESOURCES[kind];
  return { root, plural, namespaced: kind !== 'CustomResourceDefinition' };
}

/** The namespace plays no part for a cluster-wide kind. */
export function pathOf(
  kind: KnownKind | Resource,
  namespace?: string,
  name?: string,
): string {
  const { root, plural, namespaced } =
    typeof kind === 'string' ? resourceOf(kind) : kind;
  const scope =
    namespace === undefined || !namespaced
      ? ''
      : `/namespaces/${encodeURIComponent(namespace)}`;
  return `/${root}${scope}/${plural}${name === undefined ? '' : `/${encodeURIComponent(name)}`}`;
}
