import { annotateCatalogInfo } from './catalogInfo';

const SOURCE = 'throughline.dev/source: dir:.throughline';
const QUOTED = 'throughline.dev/source: "dir:.throughline"';
const ID = 'backstage.io/kubernetes-id: shop';
const START = 'kind: Component\nmetadata:\n  name: shop\n';

function annotate(content: string, overwrite: boolean = false): string {
  return annotateCatalogInfo(
    { path: 'catalog-info.yaml', content },
    { app: 'shop', location: 'dir:.throughline', overwrite },
  );
}

describe('annotating catalog-info.yaml', () => {
  it.each([
    [
      'comments, quoting and list indentation',
      `# Ours\n${START}  annotations:\n    a/b:   "1.10"  # why\n  tags:\n  - web\n\n\nspec: {owner: 'x'}\n`,
      `# Ours\n${START}  annotations:\n    a/b:   "1.10"  # why\n    ${SOURCE}\n    ${ID}\n  tags:\n  - web\n\n\nspec: {owner: 'x'}\n`,
    ],
    [
      'a list last in the metadata',
      `${START}  tags:\n  - web\n# About the spec\nspec: {}\n`,
      `${START}  tags:\n  - web\n  annotations:\n    ${SOURCE}\n    ${ID}\n# About the spec\nspec: {}\n`,
    ],
    [
      'a block of text last in the metadata',
      `${START}  description: |\n    Sells.\nspec: {}\n`,
      `${START}  description: |\n    Sells.\n  annotations:\n    ${SOURCE}\n    ${ID}\nspec: {}\n`,
    ],
    [
      'a byte order mark, CRLF, four spaces and no last line end',
      '\uFEFFkind: Component\r\nmetadata:\r\n    name: shop',
      `\uFEFFkind: Component\r\nmetadata:\r\n    name: shop\r\n    annotations:\r\n        ${SOURCE}\r\n        ${ID}`,
    ],
    [
      'flow style',
      'kind: System\nmetadata: { name: shop }\n',
      `kind: System\nmetadata: { name: shop, annotations: { ${QUOTED}, ${ID} } }\n`,
    ],
    [
      'an empty map',
      `${START}  annotations: {}\n`,
      `${START}  annotations: {${QUOTED}, ${ID}}\n`,
    ],
    [
      'annotations with no value',
      `${START}  annotations: # none yet\nspec: {}\n`,
      `${START}  annotations: # none yet\n    ${SOURCE}\n    ${ID}\nspec: {}\n`,
    ],
    [
      'other entities',
      `kind: Component\nmetadata:\n  name: api\n---\n${START}---\nkind: API\nmetadata:\n  name: shop\n`,
      `kind: Component\nmetadata:\n  name: api\n---\n${START}  annotations:\n    ${SOURCE}\n    ${ID}\n---\nkind: API\nmetadata:\n  name: shop\n`,
    ],
  ])('only adds to a file with %s', (_, before, after) => {
    expect(annotate(before)).toBe(after);
    expect(annotate(after)).toBe(after);
  });

  it('names the app on an entity that is named otherwise', () => {
    expect(
      annotate('kind: Component\nmetadata:\n  name: Web_Shop\n'),
    ).toContain('    throughline.dev/app: shop\n');
  });

  it('replaces a source only when asked, and a Kubernetes id never', () => {
    const withSource = (source: string): string =>
      `${START}  annotations:\n    ${source} # ours\n    backstage.io/kubernetes-id: store\n`;
    const before = withSource('throughline.dev/source: "dir:old"');
    expect(() => annotate(before)).toThrow(
      /already has another throughline.dev\/source.*overwrite: true/,
    );
    expect(annotate(before, true)).toBe(withSource(QUOTED));
    expect(annotate(withSource('throughline.dev/source: [a, b]'), true)).toBe(
      withSource(SOURCE),
    );
  });

  it.each([
    ['kind: API\nmetadata: { name: shop }\n', /no Component or System/],
    [
      'kind: System\nmetadata: { name: a }\n---\nkind: System\nmetadata: { name: b }\n',
      /several entities/,
    ],
    [
      'kind: Component\nmetadata:\n\tname: shop\n',
      /catalog-info.yaml:3 is not valid YAML: Tabs/,
    ],
    [
      `${START}  annotations: &both { a: b }\n  labels: *both\n`,
      /without anchors or aliases/,
    ],
  ])('refuses %j', (content, message) => {
    expect(() => annotate(content)).toThrow(message);
  });
});
