import type { Assignment } from '@throughline/backstage-plugin-spec';
import { parse } from 'yaml';
import { treeOf } from '../__testUtils__/treeOf';
import { setVersions } from './setVersions';

const of = { kind: 'workload', name: 'api' } as const;
const DIGEST = `sha256:${'a'.repeat(64)}`;
const helm = (key: string, value: string): Assignment => ({
  of,
  field: 'helm-value',
  key,
  value,
});
const image = (key: string, value: string): Assignment => ({
  of,
  field: 'kustomize-image',
  key,
  value,
});
const chart = (name: string, value: string): Assignment => ({
  of: { kind: 'artifact', name },
  field: 'revision',
  value,
});

async function edited(text: string, ...assignments: Assignment[]) {
  const edit = { values: 'f.yaml', kustomization: 'f.yaml' };
  const { files } = await setVersions(
    treeOf({ 'f.yaml': text }),
    edit,
    assignments,
  );
  return files.get('f.yaml');
}

describe('Helm values', () => {
  const cases = [
    [
      'a comment',
      '# top\nimage:\n    tag:   v1   # why\nz: [1,   2]\n',
      '# top\nimage:\n    tag:   v2   # why\nz: [1,   2]\n',
    ],
    ['single quotes', "image:\n  tag: 'v1'\n", "image:\n  tag: 'v2'\n"],
    ['double quotes', '"image":\n  "tag": "v1"\n', '"image":\n  "tag": "v2"\n'],
    [
      'a BOM and no last line end',
      '\ufeffimage:\n  a: 1',
      '\ufeffimage:\n  a: 1\n  tag: v2',
    ],
    [
      'document markers',
      '---\nimage:\n  tag: v1\n---\n',
      '---\nimage:\n  tag: v2\n---\n',
    ],
    [
      'an empty value',
      'image:\n  tag: # set by CI\nz: 1\n',
      'image:\n  tag: v2 # set by CI\nz: 1\n',
    ],
    ['an empty last value', 'image:\n  tag:\n', 'image:\n  tag: v2\n'],
    ['a null', 'image:\n  tag: ~\n', 'image:\n  tag: v2\n'],
    [
      'a block scalar',
      'image:\n  tag: >-\n    v1\nz: 1\n',
      'image:\n  tag: v2\nz: 1\n',
    ],
    [
      'a missing key',
      'image:\n  a: b # c\n\n# next\nz: 1\n',
      'image:\n  a: b # c\n  tag: v2\n\n# next\nz: 1\n',
    ],
    [
      'a missing key after text',
      'image:\n  a: |\n    b\nz: 1\n',
      'image:\n  a: |\n    b\n  tag: v2\nz: 1\n',
    ],
    [
      'a missing key after an empty one',
      'image:\n  a:\nz: 1\n',
      'image:\n  a:\n  tag: v2\nz: 1\n',
    ],
    ['a missing map', 'z:\n- 1\n', 'z:\n- 1\nimage:\n  tag: v2\n'],
    [
      'an empty map',
      'image: # later\nz: 1\n',
      'image: # later\n  tag: v2\nz: 1\n',
    ],
    ['braces', 'image: {}\n', 'image: {tag: v2}\n'],
    ['a flow map', 'image: { a: b }\n', 'image: { a: b, tag: v2 }\n'],
    ['only a comment', '# values\n', '# values\nimage:\n  tag: v2\n'],
    ['an unused anchor', 'image:\n  tag: &t v1\n', 'image:\n  tag: &t v2\n'],
    [
      'the alias of a map',
      'z: &z { tag: v1, a: b }\nimage: *z # why\n',
      'z: &z { tag: v1, a: b }\nimage: # why\n  <<: *z\n  tag: v2\n',
    ],
    [
      'a map that a merge brings',
      'z: &z\n  image: { a: 1.10, b: "no", c: no, tag: v1 }\n<<: *z\n',
      'z: &z\n  image: { a: 1.10, b: "no", c: no, tag: v1 }\n<<: *z\nimage:\n  a: 1.10\n  b: "no"\n  c: no\n  tag: v2\n',
    ],
    [
      'a repeated key',
      'image: { tag: v0 }\na: 1\na: 2\nimage: { tag: v1 }\n',
      'image: { tag: v0 }\na: 1\na: 2\nimage: { tag: v2 }\n',
    ],
    [
      'hundreds of aliases',
      `image: { tag: v1 }\na: &a { b: c }\nz:\n${'- *a\n'.repeat(300)}`,
      `image: { tag: v2 }\na: &a { b: c }\nz:\n${'- *a\n'.repeat(300)}`,
    ],
    [
      'documents that Helm merges',
      'image: { tag: v0 }\n---\nimage: { tag: v1 }\n---\nimage: { a: b }\n',
      'image: { tag: v0 }\n---\nimage: { tag: v2 }\n---\nimage: { a: b }\n',
    ],
    [
      'an alias',
      'z: &t v1\nimage:\n  tag: *t\n',
      'z: &t v1\nimage:\n  tag: v2\n',
    ],
    [
      'a merge',
      'z: &z\n  tag: v1\nimage:\n  <<: *z\n',
      'z: &z\n  tag: v1\nimage:\n  <<: *z\n  tag: v2\n',
    ],
  ];
  it.each(cases)('changes only the value, given %s', async (_, from, to) => {
    const crlf = (text: string) => text.replaceAll('\n', '\r\n');
    expect(await edited(from, helm('image.tag', 'v2'))).toBe(to);
    expect(await edited(crlf(from), helm('image.tag', 'v2'))).toBe(crlf(to));
    expect(await edited(to, helm('image.tag', 'v2'))).toBeUndefined();
  });

  it.each([
    'no',
    'Y',
    '1e3',
    '010',
    '1.10',
    '0X1F',
    '1_000',
    '2026-01-02',
    '12:30',
    '',
    'a #b',
  ])('keeps "%s" text', async value => {
    expect(await edited('tag: v1\n', helm('tag', value))).toBe(
      `tag: "${value}"\n`,
    );
  });

  it('quotes a value that is there, but that Helm would not read as text', async () => {
    expect(await edited('tag: no\n', helm('tag', 'no'))).toBe('tag: "no"\n');
  });

  it('reads keys as helm --set does', async () => {
    expect(await edited('c:\n  - a.b: x\n', helm('c[0].a\\.b', '1.2.3'))).toBe(
      'c:\n  - a.b: 1.2.3\n',
    );
  });

  it.each([
    [
      'image: nginx\n',
      'image.tag cannot be set in f.yaml: image is a single value, not a map',
    ],
    ['image:\n  tag:\n    a: b\n', 'it is a map'],
    [
      'image:\n  tag: &t v1\nz: *t\n',
      'image.tag cannot be set in f.yaml: z takes the same value through a YAML alias, and would change too. Have the release set z as well',
    ],
    ['image: &i { tag: v1 }\nz: { <<: *i }\n', 'z.tag takes the same value'],
    ['image: &i { a: b }\nz: { <<: *i }\n', 'would give z.tag a value'],
    ['z: &z { tag: v0 }\nimage: { tag: v1, <<: *z }\n', 'Move "<<" to the top'],
    ['image: { tag: !!int 1 }\n', 'with no YAML tag'],
    ['image: { a: b }\n---\nimage: null\n', 'document 2 empties image'],
    [
      'kind: A\nimage: { tag: a }\n---\nkind: B\nimage: { tag: b }\n',
      'document 1 or to document 2',
    ],
    ['a: [\n', 'f.yaml cannot be edited'],
  ])('refuses %j', async (text, message) => {
    await expect(edited(text, helm('image.tag', 'v2'))).rejects.toThrow(
      message,
    );
  });

  it('sets an inherited key for its own map alone, and says what it wrote out', async () => {
    const top = 'common: &common\n  image: { repository: r.io/api, tag: v1 }\n';
    const api = 'api: &api\n  <<: *common\n';
    const worker = 'worker:\n  <<: *api\n';
    const own = (tag: string) =>
      `  image:\n    repository: r.io/api\n    tag: ${tag}\n`;
    const { files, summary } = await setVersions(
      treeOf({ 'f.yaml': top + api + worker }),
      { values: 'f.yaml' },
      [helm('api.image.tag', 'v2')],
    );
    expect(files.get('f.yaml')).toBe(
      top + api + own('v2') + worker + own('v1'),
    );
    expect(summary).toEqual([
      'f.yaml: api.image.tag: v1 → v2',
      'f.yaml: worker.image: written out, to keep its value',
    ]);
  });

  it.each([
    ['v2', 'a: &t v2\nb: *t\n'],
    ['v1', 'a: &t v2\nb: v1\n'],
  ])('sets an anchor if the release gives its alias %s', async (b, after) => {
    expect(
      await edited('a: &t v1\nb: *t\n', helm('a', 'v2'), helm('b', b)),
    ).toBe(after);
  });

  it.each([
    ['  values:\n    tag: v1\n', '  values:\n    tag: v2\n'],
    ['  chart: a\n', '  chart: a\n  values:\n    tag: v2\n'],
  ])("finds the HelmRelease among Flux's objects", async (before, after) => {
    const around = (spec: string) =>
      `kind: HelmRepository\nspec: { url: a }\n---\nkind: HelmRelease\nspec:\n${spec}---\nkind: Namespace\n`;
    expect(await edited(around(before), helm('spec.values.tag', 'v2'))).toBe(
      around(after),
    );
  });

  it('says that the file is missing', async () => {
    await expect(
      setVersions(treeOf({}), { values: 'v.yaml' }, [helm('a', 'b')]),
    ).rejects.toThrow('the branch has no file v.yaml');
  });
});

describe('a kustomization', () => {
  const text =
    'images:\n- name: r.io/web\n  newTag: "1"\n- name: r.io/api # ours\n  newTag: v1\nresources: [a]\n';

  it("leaves another app's image alone", async () => {
    expect(await edited(text, image('r.io/api', 'r.io/api:v2'))).toBe(
      text.replace('v1', 'v2'),
    );
  });

  it('adds an image, and the list too', async () => {
    const job = image('job', 'r.io:5000/job:3');
    expect(await edited(text, job)).toBe(
      text.replace(
        'resources',
        '- name: job\n  newName: r.io:5000/job\n  newTag: "3"\nresources',
      ),
    );
    for (const bare of ['kind: K\n', 'images: []\n', 'images:\n'])
      expect(parse((await edited(bare, job))!).images).toEqual([
        { name: 'job', newName: 'r.io:5000/job', newTag: '3' },
      ]);
  });

  it('lets no old digest or tag outlive the image', async () => {
    const pinned = `images:\n  - name: a\n    newName: b\n    newTag: v1\n    digest: ${DIGEST}\n`;
    const after = async (value: string) =>
      parse((await edited(pinned, image('a', value)))!).images[0];
    expect(await after('a:v2')).toEqual({
      name: 'a',
      newName: 'b',
      newTag: 'v2',
      digest: '',
    });
    expect(await after(`b@${DIGEST}`)).toEqual({
      name: 'a',
      newName: 'b',
      newTag: '',
      digest: DIGEST,
    });
  });

  it.each([
    [
      "the stage's own registry",
      'name: r.io/api, newName: prod.io/x',
      'r.io/api',
      'r.io/api',
      'prod.io/x:v2',
    ],
    [
      'a mirror of a renamed image',
      'name: api, newName: prod.io/hub/api',
      'api',
      'r.io/api',
      'prod.io/hub/api:v2',
    ],
    [
      "Docker Hub's host",
      'name: docker.io/acme/api',
      'acme/api',
      'acme/api',
      undefined,
    ],
    [
      "Docker Hub's library",
      'name: redis',
      'docker.io/library/redis',
      'docker.io/library/redis',
      undefined,
    ],
    [
      'a placeholder',
      'name: app, newName: r.io/api',
      'r.io/api',
      'r.io/api',
      undefined,
    ],
    [
      'a name with a tag',
      'name: "r.io/api:base"',
      'r.io/api',
      'r.io/api',
      undefined,
    ],
  ])(
    'changes only the tag, given %s',
    async (_, entry, key, repository, runs) => {
      for (const [list, field] of [
        ['images', 'newTag'],
        ['imageTags', 'newtag'],
      ]) {
        const at = (tag: string) =>
          `${list}: [{ ${entry}, ${field}: ${tag} }]\n`;
        const { files, renamedImages } = await setVersions(
          treeOf({ 'k.yaml': at('v1') }),
          { kustomization: 'k.yaml' },
          [image(key, `${repository}:v2`)],
        );
        expect(files.get('k.yaml')).toBe(at('v2'));
        expect(renamedImages.api).toBe(runs);
      }
    },
  );

  it.each([
    [
      '{ name: r.io/api, newName: b }, { name: b, newTag: v1 }',
      'the entry b under "images" comes later, and would turn it into b:v1',
    ],
    [
      '{ name: r.io/api }, { name: r.io/.*, newTag: v1 }',
      'the entry r.io/.* under "images" comes later',
    ],
    [
      '{ name: a, newName: r.io/api, newTag: v0 }, { name: b, newName: r.io/api, newTag: v1 }',
      'the entries a and b under "images" both stand for it',
    ],
  ])('refuses the entries %s', async (entries, message) => {
    await expect(
      edited(`images: [${entries}]\n`, image('r.io/api', 'r.io/api:v2')),
    ).rejects.toThrow(message);
  });

  it("refuses a new entry that would catch another workload's image", async () => {
    await expect(
      edited(
        'images: [{ name: job, newName: r.io/api, newTag: v1 }]\n',
        image('job', 'r.io/api:v1'),
        image('r.io/api', 'r.io/api:v2'),
      ),
    ).rejects.toThrow('the entry r.io/api under "images" comes later');
    await expect(
      edited(
        'images: [{ name: job, newName: api }]\n',
        image('api', 'r.io/api:v2'),
      ),
    ).rejects.toThrow('would also turn job into r.io/api:v2');
  });

  it('refuses two versions for two spellings of one image', async () => {
    await expect(
      edited(
        'images: [{ name: docker.io/a/b }]\n',
        image('a/b', 'a/b:v2'),
        image('index.docker.io/a/b', 'index.docker.io/a/b:v3'),
      ),
    ).rejects.toThrow('wants "v2" there');
  });

  it("sets a chart's version", async () => {
    const charts = 'helmCharts:\n  - name: shop\n    version: 1.0.0\n';
    expect(await edited(charts, chart('shop', '1.1.0'))).toBe(
      charts.replace('1.0.0', '1.1.0'),
    );
    await expect(edited(charts, chart('db', '1.1.0'))).rejects.toThrow(
      'f.yaml has no chart db under "helmCharts"',
    );
  });
});

it("sets a dependency's version in Chart.yaml, and not the chart's own", async () => {
  const text =
    'version: 0.1.0\ndependencies:\n  - name: shop\n    version: 1.0.0\n';
  expect(
    await setVersions(treeOf({ 'Chart.yaml': text }), { chart: 'Chart.yaml' }, [
      chart('shop', '2.0.0'),
    ]),
  ).toMatchObject({
    files: new Map([['Chart.yaml', text.replace('1.0.0', '2.0.0')]]),
    summary: ['Chart.yaml: version of shop: 1.0.0 → 2.0.0'],
  });
});

it.each([
  ['', { redis: '2.0.0', cache: '3.0.0' }, ['2.0.0', '3.0.0']],
  ['', { cache: '3.0.0', redis: '2.0.0' }, ['2.0.0', '3.0.0']],
  ['', { redis: '2.0.0' }, ['2.0.0', '1.0.0']],
  ['alias: queue, ', { redis: '2.0.0' }, ['2.0.0', '2.0.0']],
  ['alias: queue, ', { cache: '3.0.0', redis: '2.0.0' }, ['2.0.0', '3.0.0']],
])(
  'tells the copies of a chart apart: %s%j',
  async (alias, release, versions) => {
    const at = ([first, second]: string[]) =>
      `dependencies:\n- { ${alias}name: redis, version: ${first} }\n- { alias: cache, name: redis, version: ${second} }\n`;
    const { files } = await setVersions(
      treeOf({ 'Chart.yaml': at(['1.0.0', '1.0.0']) }),
      { chart: 'Chart.yaml' },
      Object.entries(release).map(([name, version]) => chart(name, version)),
    );
    expect(files.get('Chart.yaml')).toBe(at(versions));
  },
);

describe('restoring what a release set', () => {
  const edit = { values: 'f.yaml', kustomization: 'f.yaml' };
  async function restored(
    text: string,
    assignments: Assignment[],
    byHand = (now: string) => now,
  ) {
    const set = await setVersions(
      treeOf({ 'f.yaml': text }),
      edit,
      assignments,
    );
    const stored = JSON.parse(JSON.stringify(set.earlier));
    const now = byHand(String(set.files.get('f.yaml')));
    const back = await setVersions(treeOf({ 'f.yaml': now }), edit, [], stored);
    const after = String(back.files.get('f.yaml'));
    const again = await setVersions(
      treeOf({ 'f.yaml': after }),
      edit,
      [],
      stored,
    );
    expect([...again.files]).toEqual([]);
    return after;
  }

  it.each([
    'a:\n  b:\n    c: 1.10 # why\n',
    "a:\n  b:\n    c: 'old'\n",
    'a:\n  b:\n    c: # later\n',
    'a:\n  b:\n    z: 1\n',
    'a: # later\nz: 1\n',
    'a: {}\n',
    'a: { z: 1 }\n',
    'z: 1',
    '# values\n',
    'z: 1\r\n---\r\na:\r\n  y: 2\r\n',
  ])('gives back the values %j', async text => {
    const keys = ['a.b.c', 'a.b.d', 'e[0].f', 'e[1].f'];
    expect(
      await restored(
        text,
        keys.map(key => helm(key, 'v2')),
      ),
    ).toBe(text);
  });

  it.each([
    'kind: Kustomization\n',
    'images: []\n',
    'images:\n- name: web\n',
    'images:\n- name: api\n- name: job\n  newName: old\n  newTag: v1\n',
  ])('gives back the kustomization %j', async text => {
    const images = [image('api', `api@${DIGEST}`), image('job', 'r.io/job:v2')];
    expect(await restored(text, images)).toBe(text);
  });

  it('keeps what people have added since', async () => {
    expect(
      await restored('z: 1\n', [helm('a.b', 'v2')], now => `${now}  c: 3\n`),
    ).toBe('z: 1\na:\n  c: 3\n');
    expect(
      await restored(
        'z: 1\n',
        [image('api', 'api:v2')],
        now =>
          `${now.replace('images:\n', 'images:\n  - name: a\n')}  - name: b\n`,
      ),
    ).toBe('z: 1\nimages:\n  - name: a\n  - name: b\n');
  });

  it("refuses to move a list's later items", async () => {
    await expect(
      restored('a: [x]\n', [helm('a[1]', 'v2')], () => 'a: [x, v2, z]\n'),
    ).rejects.toThrow('removing it would move a[2]');
  });
});
