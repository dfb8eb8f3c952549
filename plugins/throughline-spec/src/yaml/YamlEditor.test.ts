import * as fc from 'fast-check';
import { parse, stringify } from 'yaml';
import { YamlEditor, type YamlEditorOptions } from './YamlEditor';

const mockParsed = jest.fn();
jest.mock('yaml', () => {
  const yaml = jest.requireActual('yaml');
  return {
    ...yaml,
    parseAllDocuments(...args: unknown[]) {
      mockParsed();
      return yaml.parseAllDocuments(...args);
    },
  };
});

const open = (text: string, options: Partial<YamlEditorOptions> = {}) =>
  new YamlEditor(text, {
    unreadable: ({ message }) => new Error(message),
    refused: path => new Error(`refused ${path.join('.')}`),
    ...options,
  });

/** Sets each path, given with dots, to "v". */
function edited(text: string, paths: string[], options = {}) {
  const editor = open(text, options);
  for (const path of paths)
    editor.set(
      path.split('.').map(step => (/^\d+$/.test(step) ? Number(step) : step)),
      'v',
    );
  return editor.text;
}

describe('setting values in a file', () => {
  it.each([
    ['a later document', 'a: 1\n---\na: 2\n', ['1.a'], 'a: 1\n---\na: v\n'],
    ['a document that is empty', '---\n...\n', ['0.a'], '---\na: v\n...\n'],
    [
      'maps that end on one line',
      'a:\n  b:\n    c: # why\n',
      ['0.d', '0.a.e', '0.a.b.f', '0.a.b.c'],
      'a:\n  b:\n    c: v # why\n    f: v\n  e: v\nd: v\n',
    ],
    [
      'four spaces',
      'a:\n    b: 1\n',
      ['0.a.c.d'],
      'a:\n    b: 1\n    c:\n        d: v\n',
    ],
    [
      'a text that keeps its blank lines',
      'a:\n  b: |+\n    text\n\nz: 1\n',
      ['0.a.c'],
      'a:\n  b: |+\n    text\n\n  c: v\nz: 1\n',
    ],
    ['a new list of texts', 'a:\n', ['0.a.0', '0.a.1'], 'a: [v, v]\n'],
    [
      'a list of maps',
      'a:\n- b: 1\n',
      ['0.a.1.b', '0.a.1.c', '0.a.2.b'],
      'a:\n- b: 1\n- b: v\n  c: v\n- b: v\n',
    ],
    [
      'an alias in a list',
      'a: &a { b: 1 }\nc:\n- *a\n',
      ['0.c.0.b'],
      'a: &a { b: 1 }\nc:\n- <<: *a\n  b: v\n',
    ],
    ['braces', 'a: {}\n', ['0.a.b.c', '0.a.d'], 'a: {b: { c: v }, d: v}\n'],
    [
      'an anchor with no alias',
      'a: &a { b: 1 }\n',
      ['0.a.b'],
      'a: &a { b: v }\n',
    ],
  ])('changes nothing else, given %s', (_, before, paths, after) => {
    const windows = (text: string) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;
    expect(edited(before, paths)).toBe(after);
    expect(edited(windows(before), paths)).toBe(windows(after));
    expect(edited(after, paths)).toBe(after);
  });

  it.each([
    ['a gap in a list', 'a: [x]\n', ['0.a.2']],
    ['a gap in a new list', 'a: 1\n', ['0.b.1']],
    ['a key in a text that was just set', 'a: 1\n', ['0.b', '0.b.c']],
    ['a text in place of new keys', 'a:\n', ['0.a.b', '0.a']],
    ['a text in place of a list', 'a: [x]\n', ['0.a']],
    ['a change that an alias shares', 'a: &a 1\nb: *a\n', ['0.c', '0.a']],
  ])('refuses %s by its path', (_, text, paths) => {
    expect(() => edited(text, paths)).toThrow(`refused ${paths.at(-1)}`);
  });

  it('writes out an alias, or replaces a list, when asked', () => {
    const shared = 'a: &a [1]\nb: *a\n';
    expect(() => edited(shared, ['0.a.1'])).toThrow('refused 0.a.1');
    expect(edited(shared, ['0.a.1'], { forKubernetesTools: true })).toBe(
      'a: &a [1, v]\nb: [1]\n',
    );
    expect(edited('a: [x]\n', ['0.a'], { replacesCollections: true })).toBe(
      'a: v\n',
    );
  });

  it('keeps the last of two values for one key, and says what each replaced', () => {
    const editor = open('a: old\n');
    expect(editor.set([0, 'a'], 'no')).toEqual({ from: 'old' });
    expect(editor.set([0, 'a'], 'no')).toBeUndefined();
    expect(editor.set([0, 'a'], 'new')).toEqual({ from: 'no' });
    expect(editor.text).toBe('a: new\n');
  });

  it.each([
    ['keys to one map', (n: number) => [`0.w${n}.tag`]],
    ['items to one list', (n: number) => [`0.a.${n}.name`, `0.a.${n}.tag`]],
  ])('adds 200 %s with two parses', (_, pathsOf) => {
    mockParsed.mockClear();
    const paths = Array.from({ length: 200 }, (__, n) => pathsOf(n)).flat();
    expect(edited('z: 1\n', paths).match(/: v$/gm)).toHaveLength(paths.length);
    expect(mockParsed).toHaveBeenCalledTimes(2);
  });

  it('gives the same data as setting them in the parsed file, in any layout', async () => {
    const key = fc.constantFrom('a', 'b', 'no');
    const text = fc.oneof(fc.string(), fc.constant('two\nlines\n\n'));
    const mapOf = <T>(value: fc.Arbitrary<T>) =>
      fc.dictionary(key, fc.option(value), { noNullPrototype: true });
    const layout = fc.record({
      indent: fc.integer({ min: 1, max: 4 }),
      collectionStyle: fc.constantFrom('any' as const, 'flow' as const),
      nullStr: fc.constantFrom('~', 'null'),
    });
    const settings = fc.array(fc.tuple(fc.tuple(key, key, key), text));
    await fc.assert(
      fc.property(
        mapOf(mapOf(mapOf(text))),
        layout,
        settings,
        (data, style, all) => {
          const before = stringify(data, {
            ...style,
            aliasDuplicateObjects: false,
          });
          const expected = parse(before);
          const editor = open(before);
          for (const [[a, b, c], value] of all) {
            editor.set([0, a, b, c], value);
            ((expected[a] ??= {})[b] ??= {})[c] = value;
          }
          expect(parse(editor.text)).toEqual(expected);
        },
      ),
      { seed: 1, numRuns: 300 },
    );
  });
});

describe('removing a value', () => {
  it.each([
    ['a: 1\nb: 2 # why\nc: 3\n', [0, 'b'], 'a: 1\nc: 3\n'],
    ['a: 1\nb: 2\n', [0, 'a'], 'b: 2\n'],
    ['a: 1\nb: |\n  two\n  lines', [0, 'b'], 'a: 1'],
    ['a: # why\n  b: 1\nc: 2\n', [0, 'a', 'b'], 'a: {} # why\nc: 2\n'],
    ['a: { b: 1, c: 2, d: 3 }\n', [0, 'a', 'b'], 'a: { c: 2, d: 3 }\n'],
    ['a: [1, 2, 3]\n', [0, 'a', 1], 'a: [1, 3]\n'],
    ['- a: 1\n  b: 2\n', [0, 0, 'a'], '- b: 2\n'],
    ['a:\n- b: 1\n  c: 2\n- b: 3\n', [0, 'a', 0], 'a:\n- b: 3\n'],
    ['a:\n- b: 1\nc: 2\n', [0, 'a', 0], 'a: []\nc: 2\n'],
    ['a: 1\nb: 2\na: 3\n', [0, 'a'], 'b: 2\n'],
  ])('from %j at %j changes nothing else', (before, path, after) => {
    for (const lineEnd of ['\n', '\r\n']) {
      const editor = open(before.replaceAll('\n', lineEnd), {
        forKubernetesTools: true,
      });
      editor.remove(path);
      expect(editor.text).toBe(after.replaceAll('\n', lineEnd));
    }
  });
});

describe('putting a document', () => {
  it.each([
    ['', 0, 'b: 2\n'],
    ['\uFEFF', 0, '\uFEFFb: 2\n'],
    ['a: 1', 1, 'a: 1\n---\nb: 2\n'],
    ['# Why\r\na: 1\r\n# End\r\n', 0, '# Why\r\nb: 2\r\n# End\r\n'],
  ])('in %j at %i changes nothing else', (before, index, after) => {
    const editor = open(before);
    editor.putDocument(index, 'b: 2\n');
    expect(editor.text).toBe(after);
  });
});

it.each([
  ['a: 1\rb: 2\r', /CR alone/],
  [Buffer.from('a: 1\n', 'utf16le').toString(), /not UTF-8/],
  ['a: 1\n```\n', /Markdown code fence at line 2/],
  ['a: *lost\n', /alias \*lost has no anchor/],
  ['a: &a [*a]\n', /alias \*a has no anchor/],
  ['a: { <<: 1 }\n', /merges only maps/],
  [
    Array.from(
      { length: 30 },
      (_, n) => `a${n}: &a${n} [${n ? `*a${n - 1}, *a${n - 1}` : 'x'}]\n`,
    ).join(''),
    /aliases expand it/,
  ],
  ['a: 1\na: 2\n', /unique at line 2/],
])('does not open %j', (text, message) => {
  expect(() => open(text)).toThrow(message);
});
