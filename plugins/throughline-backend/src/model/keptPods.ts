import type {
  V1Container,
  V1ContainerStatus,
  V1Pod,
  V1PodSpec,
  V1PodStatus,
} from '@kubernetes/client-node';

// The caches keep these fields of a pod, and the type has no others. To read another, add it here.

export const POD_SPEC_FIELDS = [
  'activeDeadlineSeconds',
  'nodeName',
  'restartPolicy',
  'schedulingGates',
  'volumes',
] as const;

export const CONTAINER_FIELDS = ['name', 'image', 'restartPolicy'] as const;

export const POD_STATUS_FIELDS = [
  'conditions',
  'message',
  'phase',
  'reason',
  'startTime',
] as const;

export const CONTAINER_STATUS_FIELDS = [
  'name',
  'image',
  'imageID',
  'lastState',
  'ready',
  'restartCount',
  'started',
  'state',
] as const;

type Container = Pick<V1Container, (typeof CONTAINER_FIELDS)[number]>;
type ContainerStatus = Pick<
  V1ContainerStatus,
  (typeof CONTAINER_STATUS_FIELDS)[number]
>;

export interface KeptPod extends Omit<V1Pod, 'spec' | 'status'> {
  spec?: Pick<V1PodSpec, (typeof POD_SPEC_FIELDS)[number]> & {
    containers: Container[];
    initContainers?: Container[];
  };
  status?: Pick<V1PodStatus, (typeof POD_STATUS_FIELDS)[number]> & {
    containerStatuses?: ContainerStatus[];
    initContainerStatuses?: ContainerStatus[];
  };
}
