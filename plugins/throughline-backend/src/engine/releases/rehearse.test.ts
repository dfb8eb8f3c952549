import { parseSource } from '@throughline/backstage-plugin-spec';
import {
  pipelinesOf,
  registriesOf,
  VIA_ARGOCD,
  viaGit,
} from '../../__testUtils__/pipelinesOf';
import { rehearse } from './rehearse';

const APPLY = {};
const RENDER = viaGit();
const editing = (edit: object) => viaGit({ edit });
const EDIT = editing({ values: 'values.yaml', kustomization: 'k.yaml' });
const ARGO = VIA_ARGOCD;
const api = { name: 'api', image: 'shop:1', named: true };

function problems(stage: object, snapshot: any) {
  const prod = { name: 'prod', cluster: 'local', namespace: 'shop', ...stage };
  return rehearse({ name: 'shop', entity: {} } as any, snapshot, {
    pipelines: pipelinesOf({ pipelines: { default: { stages: [prod] } } }),
    registries: registriesOf(),
  });
}

function messages(stage: object, ...workloads: object[]) {
  const context = { pipeline: 'default', metadata: {} };
  const spec = { version: 3, ingress: [] };
  return problems(stage, {
    definition: {
      context,
      tasks: [],
      workloads: workloads.map(workload => ({ context, spec, ...workload })),
      artifacts: [{ name: 'chart' }],
    },
    workloads,
    artifacts: { chart: '1' },
    metadata: {},
  }).map(({ message }) => message);
}

describe('a stage that renders', () => {
  it.each([APPLY, RENDER])('refuses what has no spec: %j', stage => {
    expect(messages(stage, api)).toEqual([
      'Workload api has no spec, and stage prod deploys rendered specs.',
    ]);
    expect(messages(stage)).toEqual([
      'The app has only artifacts, and stage prod deploys rendered specs.',
    ]);
  });

  it('takes two versions of one image, and an artifact beside them', () => {
    expect(
      messages(
        APPLY,
        { name: 'a', image: 'shop:1' },
        { name: 'b', image: 'shop:2' },
      ),
    ).toEqual([]);
  });
});

describe.each([ARGO, EDIT])('a stage that sets values: %j', stage => {
  it('takes named workloads, and a chart alone', () => {
    expect(messages(stage, api, { ...api, name: 'worker' })).toEqual([]);
    expect(messages(stage)).toEqual([]);
  });

  it('refuses two values for one place', () => {
    expect(messages(stage, api, { name: 'worker', image: 'shop:2' })).toEqual([
      'In stage prod, api would set the Kustomize image shop to "shop:1", and worker to "shop:2".',
    ]);
  });

  it("refuses a task that needs a spec's environment", () => {
    const task =
      '{ apiVersion: throughline.dev/v1, kind: Task, metadata: { name: migrate }, spec: { workload: { args: [up] } } }';
    const content = `version: 3\ncontext: { preDeploymentTasks: [migrate] }\n---\n${task}`;
    const { definition } = parseSource([{ path: 'api.yaml', content }]);
    const snapshot = {
      definition,
      workloads: [api],
      artifacts: {},
      metadata: {},
    };
    const fixes = (settings: object) =>
      problems(settings, snapshot).map(({ fix }) => fix);
    expect(fixes(stage)).toEqual([expect.stringContaining('only sets values')]);
    expect(fixes(APPLY)).toEqual([]);
  });

  it('refuses an image whose version would go nowhere', () => {
    expect(messages(stage, { ...api, set: { helm: { digest: 'd' } } })).toEqual(
      ['In stage prod, only the digest of api is set, and shop:1 has none.'],
    );
  });
});

describe('a stage that edits files in Git', () => {
  it.each([
    [{ kustomization: 'k' }, { helm: { tag: 't' } }, /no git.edit.values/],
    [{ chart: 'c' }, undefined, /no git.edit.kustomization/],
    [{ values: 'v' }, { helm: { tag: 't' } }, /neither git.edit.chart/],
  ])('refuses a value that has no file in %j', (edit, set, message) => {
    expect(messages(editing(edit), { ...api, set })).toEqual([
      expect.stringMatching(message),
    ]);
  });

  it('has one file for what Argo CD would give to two sources', () => {
    const inSource = (name: string, image: string) => ({
      name,
      image,
      set: { source: { name }, helm: { tag: 'tag' } },
    });
    const both = [inSource('a', 'a:1'), inSource('b', 'b:2')];
    expect(messages(ARGO, ...both)).toEqual([]);
    expect(messages(EDIT, ...both)).toEqual([
      'In stage prod, a would set the Helm value tag to "1", and b to "2".',
    ]);
  });
});
