import type { LiveObject } from '../../../model/objects';
import type { ApplierRef } from './types';

const ARGO_NAMESPACE = 'argocd';

export const titleOfApplier = ({ kind, namespace, name }: ApplierRef): string =>
  `${kind} ${namespace}/${name}`;

/** What has applied an object, by the labels and annotations that Flux and Argo CD put on it. */
export function applierOf({ metadata }: LiveObject): ApplierRef | undefined {
  const { labels = {}, annotations = {} } = metadata;
  for (const [kind, group] of [
    ['HelmRelease', 'helm.toolkit.fluxcd.io'],
    ['Kustomization', 'kustomize.toolkit.fluxcd.io'],
  ] as const) {
    const [name, namespace] = [
      labels[`${group}/name`],
      labels[`${group}/namespace`],
    ];
    if (name && namespace) return { kind, namespace, name };
  }
  const instance =
    annotations['argocd.argoproj.io/tracking-id']?.split(':')[0] ??
    labels['argocd.argoproj.io/instance'];
  // An Application outside Argo CD's own namespace goes by NAMESPACE_NAME.
  const [, namespace = ARGO_NAMESPACE, name] =
    /^(?:([a-z\d-]+)_)?([a-z\d.-]+)$/.exec(instance ?? '') ?? [];
  return name ? { kind: 'Application', namespace, name } : undefined;
}
