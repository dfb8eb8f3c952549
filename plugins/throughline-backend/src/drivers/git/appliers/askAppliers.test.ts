import { KubernetesError } from '../../../model/errors/KubernetesError';
import { weighEvidence } from '../../../workloads/evidence/weighEvidence';
import { askAppliers } from './askAppliers';

const OURS = '2'.repeat(40);
const value: any = {
  of: { kind: 'artifact', name: 'menu' },
  field: 'helm-value',
  key: 'spec.values.menu',
  value: '7',
};
const by = (tool: string, name: string) => ({
  [`${tool}.toolkit.fluxcd.io/name`]: name,
  [`${tool}.toolkit.fluxcd.io/namespace`]: 'flux',
});
const workload = (metadata: object) => ({
  kind: 'Deployment',
  object: { metadata: { name: 'api', ...metadata } },
  template: {},
});
const ofHelm = workload({ labels: by('helm', 'shop') });
const stamped = workload({
  annotations: { 'throughline.dev/applied-commit': OURS },
});
const kustomization = {
  metadata: { name: 'apps' },
  status: { lastAppliedRevision: `main@sha1:${OURS}` },
};
const release = (status: string, owner = 'apps') => ({
  metadata: { name: 'shop', generation: 1, labels: by('kustomize', owner) },
  spec: { values: { menu: '7' } },
  status: {
    observedGeneration: 1,
    conditions: [{ type: 'Ready', status: 'True' }],
    history: [{ version: 1, status }],
  },
});
const FORBIDDEN = new KubernetesError(403, {});

it.each<[string, string, object[], object, RegExp]>([
  [
    'has applied the commit, and no workload',
    'apps',
    [],
    {},
    /^true: Kustomization flux\/apps is at/,
  ],
  [
    'does not exist',
    'gone',
    [],
    {},
    /^false: .*flux\/gone, which does not exist/,
  ],
  [
    "does not exist, beside another app's stamp",
    'gone',
    [stamped],
    {},
    /^false/,
  ],
  [
    'may not be read',
    'apps',
    [],
    { FluxKustomization: FORBIDDEN },
    /^false: .*may not list and watch/,
  ],
  [
    'has applied a HelmRelease that is being upgraded',
    'apps',
    [ofHelm],
    { HelmRelease: [release('pending-upgrade')] },
    /^false: .*has not finished its upgrade/,
  ],
  [
    'has applied a HelmRelease that is upgraded',
    'apps',
    [ofHelm],
    { HelmRelease: [release('deployed')] },
    /^true: HelmRelease flux\/shop, through/,
  ],
  [
    "has nothing to do with the namespace's HelmRelease",
    'apps',
    [ofHelm],
    { HelmRelease: [release('failed', 'other')] },
    /^true: Kustomization/,
  ],
])(
  'goes by an appliedBy that %s',
  async (_, name, workloads: any[], more, expected) => {
    // A stand-in for the watches.
    const cluster: any = { FluxKustomization: [kustomization], ...more };
    const context: any = {
      rollout: {
        target: {},
        root: { children: [{ role: 'delivery', revision: OURS }] },
      },
      snapshot: { workloads: [] },
      destination: {
        edit: { values: 'release.yaml' },
        appliedBy: { kind: 'Kustomization', namespace: 'flux', name },
      },
      delivered: {
        follow() {},
        async objectsIn(__: unknown, kind: string) {
          if (cluster[kind] === FORBIDDEN) throw FORBIDDEN;
          return cluster[kind];
        },
      },
    };
    const { witnesses } = await askAppliers(context)({} as any, {
      values: [value],
      workloads,
    });
    const { seen, reason } = weighEvidence([value], workloads, witnesses);
    expect(`${seen}: ${reason}`).toMatch(expected);
  },
);
