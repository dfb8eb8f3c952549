import { StepFailure } from '@throughline/backstage-plugin-node';
import type { Assignment } from '@throughline/backstage-plugin-spec';
import { installProgram } from '@throughline/local-stack';
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import {
  Dice,
  randomList,
  randomValues,
  VALUE_KEYS,
} from '../__testUtils__/randomFiles';
import { treeOf } from '../__testUtils__/treeOf';
import type { EditedFiles } from '../types';
import { setVersions } from './setVersions';

const SEED = Number(process.env.THROUGHLINE_TEST_SEED ?? 1);
const VERSIONS = ['v2', '2.10', 'yes', '007', '1e3', 'v1'];

type Files = Record<string, string>;
/** Each of a file's values, by its key. */
type Reading = Record<string, unknown>;

interface Case {
  text: string;
  assignments: Assignment[];
  /** The values that the release is to change, given what the tool read before. */
  meant(before: Reading): Reading;
}

/** Reads many files with one run of a real program. Each file is given with a name of its own. */
type Judge = (texts: Files) => Promise<Record<string, Reading>>;

/** The share of cases that were not refused. */
async function expectExact(
  edit: EditedFiles,
  judge: Judge,
  count: number,
  generate: (dice: Dice) => Case,
): Promise<number> {
  const dice = new Dice(SEED);
  const accepted = [];
  for (let at = 0; at < count; at++) {
    const { text: lines, assignments, meant } = generate(dice);
    const before = dice.chance(0.2) ? lines.replaceAll('\n', '\r\n') : lines;
    const set = await setVersions(
      treeOf({ f: before }),
      edit,
      assignments,
    ).catch(orRefusal);
    if (!set) continue;
    const after = set.files.get('f') ?? before;
    const back = await setVersions(treeOf({ f: after }), edit, [], set.earlier);
    const again = await setVersions(treeOf({ f: after }), edit, assignments);
    expect({ after, again: [...again.files] }).toEqual({ after, again: [] });
    accepted.push({
      meant,
      texts: { before, after, undone: back.files.get('f') ?? after },
    });
  }

  const read = await judge(
    Object.fromEntries(
      accepted.flatMap(({ texts }, at) =>
        Object.entries(texts).map(([state, text]) => [state + at, text]),
      ),
    ),
  );
  accepted.forEach(({ meant, texts }, at) => {
    const before = read[`before${at}`];
    expect({
      texts,
      after: read[`after${at}`],
      undone: read[`undone${at}`],
    }).toEqual({
      texts,
      after: { ...before, ...meant(before) },
      undone: before,
    });
  });
  return accepted.length / count;
}

function orRefusal(error: unknown): undefined {
  // This cause is for an edit that came out wrong.
  if (
    error instanceof StepFailure &&
    !/not read as intended/.test(error.message)
  )
    return undefined;
  throw error;
}

async function run(program: 'helm' | 'kustomize', files: Files) {
  const bin = await installProgram(
    program === 'helm' ? 'kubernetes-helm' : program,
  );
  const home = mkdtempSync(join(tmpdir(), 'throughline-judged-'));
  try {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(home, 'in', path)), { recursive: true });
      writeFileSync(join(home, 'in', path), text);
    }
    const output = execFileSync(
      join(bin, program),
      [program === 'helm' ? 'template' : 'build', join(home, 'in')],
      {
        env: { HOME: home },
        encoding: 'utf8',
        maxBuffer: 2 ** 26,
        stdio: 'pipe',
      },
    );
    return parseAllDocuments(output).map(document => document.toJS());
  } finally {
    rmSync(home, { recursive: true });
  }
}

/** Helm drops a null from a chart's values. */
function flatten(value: unknown, prefix = ''): Reading {
  if (value === null) return {};
  if (typeof value !== 'object' || Array.isArray(value))
    return { [prefix.slice(1)]: value };
  return Object.assign(
    {},
    ...Object.entries(value).map(([key, inner]) =>
      flatten(inner, `${prefix}.${key}`),
    ),
  );
}

const filesOf = (
  texts: Files,
  each: (name: string, text: string) => Files,
): Files =>
  Object.assign(
    {},
    ...Object.entries(texts).map(([name, text]) => each(name, text)),
  );
const chartHead = (name: string) =>
  `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n`;
const textOf = (lines: string[]) => `${lines.join('\n')}\n`;

function valuesCase(dice: Dice, text: string, prefix = ''): Case {
  const meant = Object.fromEntries(
    dice
      .some([1, 2, 3])
      .map(() => [
        prefix + VALUE_KEYS.map(keys => dice.one(keys)).join('.'),
        dice.one(VERSIONS),
      ]),
  );
  return {
    text,
    assignments: Object.entries(meant).map(([key, value]) => ({
      of: { kind: 'workload', name: 'api' },
      field: 'helm-value',
      key,
      value,
    })),
    meant: () => meant,
  };
}

jest.setTimeout(300_000);

describe('an edit changes the meant values and no other, and can be undone', () => {
  it('in values, as helm reads them', async () => {
    const judge: Judge = async texts => {
      const [{ all }] = await run('helm', {
        'Chart.yaml': chartHead('all'),
        'templates/all.yaml': 'all: {{ toJson .Values | toJson }}',
        ...filesOf(texts, (name, text) => ({
          [`charts/${name}/Chart.yaml`]: chartHead(name),
          [`charts/${name}/values.yaml`]: text,
        })),
      });
      return Object.fromEntries(
        Object.entries(JSON.parse(all)).map(([name, values]) => [
          name,
          flatten(values),
        ]),
      );
    };
    const accepted = await expectExact({ values: 'f' }, judge, 300, dice =>
      valuesCase(
        dice,
        dice
          .some([1, 2, 3], 0.15)
          .map(() => textOf(randomValues(dice, true)))
          .join('---\n'),
      ),
    );
    expect(accepted).toBeGreaterThan(0.6);
  });

  it("in a chart's dependencies, as helm reads them", async () => {
    const judge: Judge = async texts => {
      const charts = await run('helm', {
        'Chart.yaml': chartHead('all'),
        ...filesOf(texts, (name, text) => ({
          [`charts/${name}/Chart.yaml`]: chartHead(name) + text,
          [`charts/${name}/templates/all.yaml`]: `chart: ${name}\nall: {{ toJson .Chart.Dependencies | toJson }}`,
        })),
      });
      return Object.fromEntries(
        charts.map(({ chart, all }) => [
          chart,
          flatten(
            Object.fromEntries(
              JSON.parse(all).map((one: Files) => [one.Alias || one.Name, one]),
            ),
          ),
        ]),
      );
    };
    const accepted = await expectExact({ chart: 'f' }, judge, 80, dice => {
      const listed = dice
        .some<Files>([
          { name: 'redis' },
          { name: 'redis', alias: 'cache' },
          { name: 'redis', alias: 'queue' },
          { name: 'db' },
          { name: 'mysql', alias: 'store' },
        ])
        .map((one): Files => ({ ...one, version: dice.one(['1.0.0', '1.x']) }));
      const released = dice
        .some(listed, 0.4)
        .map(({ name, alias }, at) => [alias ?? name, `2.${at}.0`]);
      return {
        text: textOf(['dependencies:', ...randomList(dice, listed)]),
        assignments: released.map(([name, value]) => ({
          of: { kind: 'artifact', name },
          field: 'revision',
          value,
        })),
        meant: () =>
          Object.fromEntries(
            released.map(([name, value]) => [`${name}.Version`, value]),
          ),
      };
    });
    expect(accepted).toBeGreaterThan(0.8);
  });

  it("in a kustomization's images, as kustomize builds them", async () => {
    /** By container: its image in the manifests, and its repository in a release. */
    const images = {
      api: ['r.test/api', 'r.test/api'],
      longer: ['r.test/api-worker', 'r.test/api-worker'],
      hub: ['docker.io/acme/web', 'acme/web'],
      placeholder: ['job', 'r.test/team/job'],
    };
    const digest = `sha256:${'a'.repeat(64)}`;
    const judge: Judge = async texts => {
      const containers = Object.entries(images).map(([name, [image]]) => ({
        name,
        image: `${image}:base`,
      }));
      const pods = await run('kustomize', {
        'kustomization.yaml': JSON.stringify({ resources: Object.keys(texts) }),
        ...filesOf(texts, (name, text) => ({
          [`${name}/kustomization.yaml`]: text,
          [`${name}/pod.yaml`]: JSON.stringify({
            apiVersion: 'v1',
            kind: 'Pod',
            metadata: { name },
            spec: { containers },
          }),
        })),
      });
      return Object.fromEntries(
        pods.map(({ metadata, spec }) => [
          metadata.name,
          Object.fromEntries(
            spec.containers.map(({ name, image }: Files) => [name, image]),
          ),
        ]),
      );
    };
    const accepted = await expectExact(
      { kustomization: 'f' },
      judge,
      80,
      dice => {
        // The entry for Docker Hub is what tells the manifests' spelling.
        const listed = dice.some(Object.values(images));
        const entries = listed.map(([name, released]) => ({
          name,
          ...dice.one<Files>([
            {},
            { newName: `prod.test/${released.replace('r.test/', '')}` },
          ]),
          ...dice.one<Files>([
            {},
            { newTag: 'v1' },
            { digest: digest.replace('aa', 'bb') },
          ]),
        }));
        const released = dice
          .some(
            Object.entries(images).filter(
              ([name, image]) => name !== 'hub' || listed.includes(image),
            ),
            0.4,
          )
          .map(([name, [key, repository]]) => ({
            name,
            key: name === 'placeholder' ? key : repository,
            repository,
            version: dice.one([
              `:${dice.one(VERSIONS)}`,
              `@${digest}`,
              `:v2@${digest}`,
            ]),
          }));
        return {
          text: textOf([
            'resources: [pod.yaml]',
            `${dice.one(['images', 'images', 'imageTags'])}:`,
            ...randomList(dice, entries),
          ]),
          assignments: released.map(({ name, key, repository, version }) => ({
            of: { kind: 'workload', name },
            field: 'kustomize-image',
            key,
            value: repository + version,
          })),
          meant: before =>
            Object.fromEntries(
              released.map(({ name, repository, version }) => {
                const [old] = String(before[name]).split(/[:@]/);
                return [name, (old === 'job' ? repository : old) + version];
              }),
            ),
        };
      },
    );
    expect(accepted).toBeGreaterThan(0.7);
  });

  it('in a HelmRelease among other objects, as kustomize builds it for Flux', async () => {
    const judge: Judge = async texts => {
      const objects = await run('kustomize', {
        'kustomization.yaml': JSON.stringify({ resources: Object.keys(texts) }),
        ...filesOf(texts, (name, text) => ({
          [name]: text.replaceAll('NAME', name),
        })),
      });
      const read: Record<string, Reading> = {};
      for (const { kind, metadata, spec } of objects)
        read[metadata.name] = {
          ...read[metadata.name],
          ...flatten(spec, kind === 'HelmRelease' ? '.spec' : '.other'),
        };
      return read;
    };
    const accepted = await expectExact({ values: 'f' }, judge, 50, dice => {
      const object = (kind: string, spec: string[]) =>
        textOf([
          'apiVersion: flux.test/v1',
          `kind: ${kind}`,
          'metadata: { name: NAME }',
          'spec:',
          ...spec,
        ]);
      const objects = [
        object('HelmRepository', ['  interval: 1m']),
        object('HelmRelease', [
          '  values:',
          ...randomValues(dice, false).map(line => `    ${line}`),
        ]),
      ];
      return valuesCase(
        dice,
        dice.some(objects, 1).join('---\n'),
        'spec.values.',
      );
    });
    expect(accepted).toBeGreaterThan(0.6);
  });
});
