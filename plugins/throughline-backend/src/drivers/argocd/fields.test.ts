import { claimsOf, conflictsOf, withClaim } from './claims';
import { fieldsOf, isSet, withFields } from './fields';
import { explainParentUndoes, explainSetUndoes, parentOf } from './owners';

const of = { kind: 'workload', name: 'api' };
const helm = (value: string, more: object = {}): any => ({
  field: 'helm-value',
  key: 'tag',
  value,
  of,
  ...more,
});
const image = (key: string, value: string): any => ({
  field: 'kustomize-image',
  key,
  value,
  of,
});
const CHART = { repoURL: 'https://charts', chart: 'shop' };
const PATH = { repoURL: 'https://me:secret@git/deploy.git', path: 'web' };
const app = (spec: object, metadata: object = {}): any => ({
  metadata: { name: 'shop', ...metadata },
  spec,
});

function set(source: object, assignment: any) {
  const application = app({ source });
  const [field] = fieldsOf(application, [assignment]);
  const patched = withFields(application.spec, [field]);
  expect(isSet({ ...application.spec, ...patched }, field)).toBe(true);
  return patched.source;
}

describe('values', () => {
  it.each([
    ['0123', '0123'],
    ['a,b=c', 'a\\,b=c'],
    ['$ARGOCD_APP_NAME$', '$$ARGOCD_APP_NAME$$'],
    ['{a}', '\\{a}'],
    ['a\\,', 'a\\\\\\,'],
  ])('keeps %s as text for Helm', (value, written) => {
    expect(set(CHART, helm(value))?.helm?.parameters).toEqual([
      { name: 'tag', value: written, forceString: true },
    ]);
  });

  it.each([
    ['v1', { value: 'v1' }, false],
    ['', { forceString: true }, false],
    ['12', { value: '12' }, true],
  ])('rewrites %j over %j: %s', (value, old, rewritten) => {
    const source = {
      ...CHART,
      helm: { parameters: [{ name: 'tag', ...old }] },
    };
    expect(set(source, helm(value)) !== undefined).toBe(rewritten);
  });

  it.each([
    [
      ['r:5000/api:1', 'r:5000/api-x:1'],
      'r:5000/api',
      ['r:5000/api:2', 'r:5000/api-x:1'],
    ],
    [['web:1', 'api=old/api:1', 'api:0'], 'api', ['web:1', 'api=r:5000/api:2']],
  ])('replaces only its own of %j', (images, key, expected) => {
    expect(
      set({ ...PATH, kustomize: { images } }, image(key, 'r:5000/api:2'))
        ?.kustomize?.images,
    ).toEqual(expected);
  });

  it.each<[object, any[], RegExp]>([
    [
      { sources: [CHART, PATH] },
      [helm('1', { source: { chart: 'x' } })],
      /no source .*\(chart: x\).*https:\/\/git\/deploy.git, path: web/,
    ],
    [
      { sources: [CHART, PATH] },
      [{ field: 'revision', value: '1', of }],
      /more than one source/,
    ],
    [
      { source: CHART },
      [image('api', 'api:1')],
      /through Kustomize, but .* of type Helm/,
    ],
    [{ source: CHART }, [helm('1'), helm('2')], /to different values/],
    [{}, [helm('1')], /it has none/],
  ])('refuses %j with %j', (spec, assignments, expected) => {
    expect(() => fieldsOf(app(spec), assignments)).toThrow(expected);
  });
});

describe('claims', () => {
  const fields = (value: string, key = 'tag', sources = [CHART, PATH]) =>
    fieldsOf(app({ sources }), [helm(value, { key })]);
  const held = withClaim({}, 'a:dev', fields('1'));
  const holders = (claims: any, wanted: any) =>
    conflictsOf(claims, 'b:dev', wanted).map(({ holder }) => holder);

  it('conflict only over one field with two values, wherever its source has moved', () => {
    expect(holders(held, fields('1'))).toEqual([]);
    expect(holders(held, fields('2', 'other'))).toEqual([]);
    expect(holders(held, fields('2', 'tag', [PATH, CHART]))).toEqual(['a:dev']);
  });

  it('lapse when the holder no longer sets the field', () => {
    expect(
      holders(withClaim(held, 'a:dev', fields('1', 'other')), fields('2')),
    ).toEqual([]);
  });

  it.each(['{', '[1]', '{"a:dev":{"fields":1}}'])('are none in %s', text => {
    const annotations = { 'throughline.dev/claims': text };
    expect(claimsOf(app({}, { annotations }), new Set(['a:dev']))).toEqual({});
  });
});

describe('what keeps an Application', () => {
  const child = app({ sources: [PATH, CHART] });
  const edits = fieldsOf(child, [helm('1')]);
  const ignoring = (rule: object) => ({ ignoreApplicationDifferences: [rule] });

  it.each([
    [{}, true],
    [{ syncPolicy: { applicationsSync: 'create-update' } }, true],
    [{ syncPolicy: { applicationsSync: 'create-only' } }, false],
    [ignoring({ jsonPointers: ['/spec/sources/1/helm'] }), false],
    [ignoring({ jsonPointers: ['/spec/sources/0/helm'] }), true],
    [ignoring({ name: 'other', jsonPointers: ['/spec'] }), true],
    [
      ignoring({
        jqPathExpressions: [
          '.spec.sources[] | select(.chart == "shop").helm.parameters',
        ],
      }),
      false,
    ],
    [ignoring({ jqPathExpressions: ['.spec.sources[].targetRevision'] }), true],
  ])('an ApplicationSet with %j undoes the edit: %s', (spec, undoes) => {
    expect(explainSetUndoes(app(spec), child, edits) !== undefined).toBe(
      undoes,
    );
  });

  const ignoreDifferences = [
    { kind: 'Application', jsonPointers: ['/spec/sources'] },
  ];
  it.each([
    [{ syncPolicy: { automated: { selfHeal: true } } }, 'shop', true],
    [{ syncPolicy: { automated: { selfHeal: true } } }, 'other', undefined],
    [{ syncPolicy: { automated: {} } }, 'shop', false],
    [
      { ignoreDifferences, syncPolicy: { automated: { selfHeal: true } } },
      'shop',
      false,
    ],
    [
      {
        ignoreDifferences,
        syncPolicy: { syncOptions: ['RespectIgnoreDifferences=true'] },
      },
      'shop',
      undefined,
    ],
  ])('a parent with %j, of %s, undoes it at once: %s', (spec, name, atOnce) => {
    const parent = {
      ...app(spec),
      status: { resources: [{ kind: 'Application', name }] },
    };
    expect(explainParentUndoes(parent, child, edits)?.atOnce).toBe(atOnce);
  });

  it('finds a parent in another namespace', () => {
    const annotations = {
      'argocd.argoproj.io/tracking-id':
        'team_root:argoproj.io/Application:argocd/shop',
    };
    expect(parentOf(app({}, { annotations }))).toEqual({
      namespace: 'team',
      name: 'root',
    });
  });
});
