import type { V1ResourceFieldSelector } from '@kubernetes/client-node';
import { ContainerSpec, Pod } from '../../api/objects';
import { ALLOCATABLE, NODE_IP } from '../node';

/** The value of a `fieldRef`. */
export function podField({ metadata, spec }: Pod, fieldPath: string): string {
  const subscript = /^metadata\.(labels|annotations)\['(.*)'\]$/.exec(
    fieldPath,
  );
  if (subscript) {
    const entries =
      subscript[1] === 'labels' ? metadata.labels : metadata.annotations;
    return new Map(Object.entries(entries ?? {})).get(subscript[2]) ?? '';
  }
  const fields: Record<string, string | undefined> = {
    'metadata.name': metadata.name,
    'metadata.namespace': metadata.namespace,
    'metadata.uid': metadata.uid,
    'spec.nodeName': spec.nodeName,
    'spec.serviceAccountName': spec.serviceAccountName,
    'status.hostIP': NODE_IP,
    'status.hostIPs': NODE_IP,
    'status.podIP': NODE_IP,
    'status.podIPs': NODE_IP,
  };
  const value = fields[fieldPath];
  if (value === undefined)
    throw new Error(`unsupported fieldPath: ${fieldPath}`);
  return value;
}

/** The value of a `resourceFieldRef`: the amount in units of the divisor, rounded up. */
export function resourceField(
  pod: Pod,
  own: ContainerSpec,
  selector: V1ResourceFieldSelector,
): string {
  const container = selector.containerName
    ? [...pod.spec.containers, ...(pod.spec.initContainers ?? [])].find(
        ({ name }) => name === selector.containerName,
      )
    : own;
  if (!container)
    throw new Error(`container ${selector.containerName} not found`);

  const [kind, resource] = selector.resource.split('.');
  const amount =
    kind === 'limits'
      ? toNanos(container.resources?.limits?.[resource]) ||
        toNanos(ALLOCATABLE[resource])
      : toNanos(container.resources?.requests?.[resource]);
  // The API server stores an unset divisor as "0".
  const divisor = toNanos(selector.divisor) || toNanos('1');
  return String((amount + divisor - BigInt(1)) / divisor);
}

const DECIMAL_SUFFIXES = ['n', 'u', 'm', '', 'k', 'M', 'G', 'T', 'P', 'E'];
const BINARY_SUFFIXES = ['Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'];

// Stored quantities are canonical: a whole number and a suffix. Integers keep the rounding exact.
function toNanos(quantity: string = '0'): bigint {
  const [, digits, suffix] = /^(\d+)(\D.*|)$/.exec(quantity) ?? [];
  const scale = (base: number, power: number): bigint =>
    BigInt(digits) * BigInt(base) ** BigInt(power);
  if (DECIMAL_SUFFIXES.includes(suffix))
    return scale(1000, DECIMAL_SUFFIXES.indexOf(suffix));
  if (BINARY_SUFFIXES.includes(suffix))
    return scale(1024, BINARY_SUFFIXES.indexOf(suffix) + 1) * BigInt(1e9);
  if (/^e-?\d+$/.test(suffix)) return scale(10, Number(suffix.slice(1)) + 9);
  throw new Error(`unsupported quantity: ${quantity}`);
}
