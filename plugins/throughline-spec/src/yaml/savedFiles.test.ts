import {
  parseClusterConfig,
  parsePlatform,
  parseSource,
  SOURCE_LIMITS,
} from '..';
import {
  define,
  lint,
  parse,
  SPEC,
  taskFile,
  type Files,
} from '../__testUtils__/sources';

const CLEAN = `${SPEC}replicas:\n  maximum: 9\n  singleton: false\nenv:\n  A: blåbær\n  B: '1.10'\n`;
const utf16 = (text: string): Buffer => Buffer.from(text, 'utf16le');
const many = (
  count: number,
  make: (index: number) => [string, string],
): Files =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => make(index)));

describe('a file as people save it', () => {
  it.each<[string, string | Uint8Array]>([
    ['a byte order mark', Buffer.from(`\uFEFF${CLEAN}`)],
    ['CRLF', CLEAN.replaceAll('\n', '\r\n')],
    ['CR', CLEAN.replaceAll('\n', '\r')],
    ['UTF-16 LE', utf16(`\uFEFF${CLEAN}`)],
    ['UTF-16 BE', utf16(`\uFEFF${CLEAN}`).swap16()],
    [
      'Latin-1 in a comment',
      Buffer.concat([Buffer.from('# café\n', 'latin1'), Buffer.from(CLEAN)]),
    ],
    ['empty documents around it', `---\n# nothing\n---\n${CLEAN}...\n---\n`],
    [
      'quoted numbers, No and a bare 1.10',
      'version: "3"\nreplicas: { maximum: "9", singleton: No }\nenv: { A: blåbær, B: 1.10 }',
    ],
    [
      'JSON in another order',
      '{"env":{"B":1.10,"A":"blåbær"},"replicas":{"singleton":false,"maximum":9},"version":3}',
    ],
    [
      'nulls and empty maps',
      `${CLEAN}ports:\nresources: { limits: ~ }\nlabels: {}\n`,
    ],
    [
      'anchors and merge keys',
      `${SPEC}x: [&a { maximum: 1, singleton: off }, &b { singleton: on }, &v 1.10]\nreplicas: { maximum: 9, <<: [*a, *b] }\nenv: { A: blåbær, B: *v }`,
    ],
  ])('means the same with %s', (_, content) => {
    expect(JSON.stringify(define({ 'api.yaml': content }))).toBe(
      JSON.stringify(define({ 'api.yaml': CLEAN })),
    );
  });

  it.each<[string, string | Uint8Array]>([
    [
      '3:1: error: the file is not valid YAML: a tab',
      `${SPEC}replicas:\n\tmaximum: 9`,
    ],
    [
      '6:6: error: this text has bytes that are not UTF-8',
      Buffer.from(CLEAN, 'latin1'),
    ],
    [
      '1:1: error: the file is not UTF-8, or UTF-16 with a byte order mark',
      utf16(CLEAN),
    ],
    [
      '1:1: error: the file is not UTF-8',
      new Uint8Array([0xff, 0xfe, 0, 0, 0x76, 0, 0, 0]),
    ],
    [
      '1:1: error: the file holds a Markdown code fence',
      `\`\`\`yaml\n${CLEAN}\`\`\`\n`,
    ],
    ['1:8: error: a no-break space', CLEAN.replace(' ', '\u00A0')],
    [
      '3:1: error: a no-break space',
      `${SPEC}replicas:\n\u00A0\u00A0maximum: 9`,
    ],
    [
      '2:1: error: the file holds an unresolved merge conflict',
      `${SPEC}<<<<<<< HEAD\nimage: a\n=======\nimage: b\n>>>>>>> x\n`,
    ],
    ['3:1: error: the key "image" is repeated', `${SPEC}image: a\nimage: b`],
    ['2:10: error: the alias "*a" has no anchor', `${SPEC}env: &a [*a]`],
    [
      'error: the YAML tag "!vault" means nothing',
      `${SPEC}env: { A: !vault abc }`,
    ],
    ['error: a key must be text', `${SPEC}image: {{ image }}`],
    ['3:3: error: a no-break space', `${SPEC}env:\n  A:\u00A0b`],
    ['1:1: error: the file is empty', '# later\n'],
  ])('says %s', (message, content) => {
    expect(lint({ 'api.yaml': content })).toContainEqual(
      expect.stringContaining(message),
    );
  });

  it("is not passed over in a repo's root for an encoding that is not read", () => {
    const files = [
      { path: 'fiaas.yml', content: SPEC },
      { path: 'checks.yaml', content: utf16(taskFile('smoke')) },
    ];
    expect(
      parseSource(files, { app: 'shop', repoRoot: true }).problems,
    ).toMatchObject([{ severity: 'error', file: 'checks.yaml' }]);
  });
});

describe("an operator's file that is empty", () => {
  const file = { path: 'a.yaml', content: '# lost\n' };
  const message = expect.stringContaining('is empty');

  it('is no platform', () => {
    expect(parsePlatform(file)).toEqual({
      problems: [expect.objectContaining({ severity: 'error', message })],
    });
  });

  it("gives FIAAS's defaults, with a warning", () => {
    expect(parseClusterConfig(file)).toMatchObject({
      platform: { compatibility: 'fiaas' },
      problems: [{ severity: 'warning', message }],
    });
  });
});

describe('the limits', () => {
  const bomb = Array.from(
    { length: 20 },
    (_, level) => `a${level + 1}: &a${level + 1} [${`*a${level},`.repeat(9)}]`,
  );
  const deepByAlias = Array.from(
    { length: 40 },
    (_, level) => `a${level + 1}: &a${level + 1} [*a${level}]`,
  );
  const aliased = `${SPEC}args: [&a ${'a'.repeat(1000)}, ${'*a, '.repeat(150)}]`;

  it.each<[string, Files]>([
    [
      'larger than the limit',
      { 'api.yaml': `${SPEC}#${'å'.repeat(SOURCE_LIMITS.fileBytes / 2)}` },
    ],
    [
      'together are larger',
      many(5, index => [`a${index}.yaml`, `${SPEC}#${'a'.repeat(250_000)}`]),
    ],
    [
      'YAML tokens',
      many(3, index => [`a${index}.yaml`, `${SPEC}#\n${'#\n'.repeat(30_000)}`]),
    ],
    ['201 files', many(201, index => [`a${index}.yaml`, SPEC])],
    ['51 workloads', many(51, index => [`a${index}.yaml`, SPEC])],
    [
      '101 tasks',
      {
        'api.yaml': SPEC,
        ...many(101, index => [`t${index}.yaml`, taskFile(`t${index}`)]),
      },
    ],
    ['levels deep', { 'api.yaml': `${SPEC}a: ${'['.repeat(200_000)}` }],
    ['levels deep', { 'api.yaml': '- '.repeat(100_000) }],
    [
      'levels deep',
      { 'api.yaml': `${SPEC}a0: &a0 a\n${deepByAlias.join('\n')}` },
    ],
    ['aliases expand', { 'api.yaml': `${SPEC}a0: &a0 a\n${bomb.join('\n')}` }],
    ['aliases expand', { 'api.yaml': aliased, 'web.yaml': aliased }],
    ['5000 entries', { 'api.yaml': `${SPEC}ports: [${'{},'.repeat(5000)}]` }],
    [
      '202 paths',
      {
        'api.yaml': `${SPEC}ingress: [&a { paths: [${'{},'.repeat(101)}] }, *a]`,
      },
    ],
  ])('refuse a source with one error: %s', (message, files) => {
    expect(parse(files).problems).toMatchObject([
      { severity: 'error', message: expect.stringContaining(message) },
    ]);
  });

  it('never let warnings crowd out an error', () => {
    const keys = Array.from({ length: 150 }, (_, index) => `k${index}: a`);
    const noisy = `${SPEC}compatibility: fiaas\n${keys.join('\n')}`;
    const problems = lint({
      'a.yaml': noisy,
      'b.yaml': noisy,
      'z.yaml': 'version: 4',
    });
    expect(problems).toHaveLength(SOURCE_LIMITS.problems + 1);
    expect(problems.slice(-2)).toEqual([
      'z.yaml:1:10: error: version cannot be "4"',
      'warning: 101 more problems are not listed',
    ]);
  });
});
