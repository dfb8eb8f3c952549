import { Command } from 'commander';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parse } from 'yaml';
import { screenOf } from '../Screen';
import { Refusal } from '../Terminal';
import { addConvert } from './convert';

let repo: string;
let printed: Record<'out' | 'err', string>;

beforeEach(() => {
  repo = mkdtempSync(join(tmpdir(), 'throughline-convert-'));
  printed = { out: '', err: '' };
});
afterEach(() => rmSync(repo, { recursive: true }));

async function convert(path: string): Promise<void> {
  const program = new Command();
  addConvert(
    program,
    screenOf({
      env: {},
      out: line => (printed.out += line),
      err: line => (printed.err += line),
    }),
  );
  await program.parseAsync(['convert', path], { from: 'user' });
}

describe('convert', () => {
  it("prints a repo's spec on standard output, and what is left out on standard error", async () => {
    writeFileSync(
      join(repo, 'paas.yml'),
      'version: 2\nreplicas: 3\nhas_secrets: true\n',
    );
    await convert(repo);
    expect(parse(printed.out)).toMatchObject({
      version: 3,
      replicas: { minimum: 3, maximum: 3 },
    });
    expect(printed.err).toContain(
      `${join(repo, 'paas.yml')}:3:1: warning: has_secrets`,
    );
  });

  it.each([
    ['plain', 'a\u202eb # why', 'a\u202eb'],
    ['single-quoted', "'a\\\u202eb'", 'a\\\u202eb'],
    ['block', '|\n        a\u202e\n        b', 'a\u202e\nb\n'],
  ])(
    'keeps a %s value whole that the screen escapes',
    async (_, written, value) => {
      writeFileSync(
        join(repo, 'task.yaml'),
        `apiVersion: lifecycle.keptn.sh/v1
kind: KeptnTaskDefinition
metadata:
  name: greet
spec:
  container:
    name: greet
    args:
      - ${written}
      - last
    image: busybox:1.37
`,
      );
      await convert(join(repo, 'task.yaml'));
      expect(printed.out).not.toContain('\u202e');
      expect(parse(printed.out).spec.container.args).toEqual([value, 'last']);
    },
  );

  it.each(['paas.yaml', 'fiaas.YAML'])('finds %s, as lint does', async name => {
    writeFileSync(join(repo, name), 'version: 2\nreplicas: 3\n');
    await convert(repo);
    expect(printed.out).toContain('version: 3');
  });

  it("does not choose between two of FIAAS's files", async () => {
    for (const name of ['fiaas.yml', 'paas.yaml'])
      writeFileSync(join(repo, name), 'version: 2\n');
    await expect(convert(repo)).rejects.toThrow('Name the one to convert');
  });

  it('prints nothing of a file that has an error', async () => {
    writeFileSync(join(repo, 'api.yaml'), 'version: 2\nreplicas: many\n');
    await expect(convert(join(repo, 'api.yaml'))).rejects.toThrow(Refusal);
    expect(printed).toEqual({
      out: '',
      err: expect.stringContaining('api.yaml:2:11: error'),
    });
  });

  it('refuses a folder that has no spec of FIAAS', async () => {
    await expect(convert(repo)).rejects.toThrow('is a folder');
  });
});
