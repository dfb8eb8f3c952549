import type { AppDefinition } from '@throughline/backstage-plugin-spec';
import type { Snapshot } from '../../model/releases/types';
import { checkRequest } from './checkRequest';
import { composeSnapshot } from './composeSnapshot';
import { readHeritage } from './readHeritage';

const CI = '00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01';

/** The next snapshot after some, with a stand-in for the database. */
async function after(earlier: Snapshot[], definition: any, request: object) {
  const store: any = {
    marks: { of: async () => [] },
    releases: {
      async *mainline() {
        yield* earlier.toReversed().map(snapshot => ({ snapshot }));
      },
    },
  };
  const heritage = await readHeritage(store, 'shop', definition, []);
  return composeSnapshot({ app: 'shop', definition, request, heritage });
}

/** Each entry is the file's image and a request; gives each release in turn. */
async function releases(...history: Array<[string | undefined, object]>) {
  const snapshots: Snapshot[] = [];
  for (const [image, request] of history) {
    const definition: any = {
      workloads: [{ name: 'api', file: 'api.yaml', image }],
    };
    snapshots.push((await after(snapshots, definition, request)).snapshot!);
  }
  return snapshots;
}

describe('a release', () => {
  it("keeps a supplied image until another is supplied or the file's changes", async () => {
    const all = await releases(
      ['a', {}],
      ['a', { images: { api: 'b' } }],
      ['a', {}],
      ['c', {}],
      ['c', { images: { api: 'd' } }],
      [undefined, {}],
    );
    expect(all.map(({ workloads }) => workloads[0].image)).toEqual([
      'a',
      'b',
      'b',
      'c',
      'd',
      'd',
    ]);
  });

  it("keeps artifacts, but not the last request's metadata or traceparent", async () => {
    const [, next] = await releases(
      [
        'a',
        { artifacts: { chart: '1' }, metadata: { k: 'v' }, traceparent: CI },
      ],
      ['a', {}],
    );
    expect(next).toMatchObject({
      artifacts: { chart: '1' },
      traceparent: undefined,
    });
    expect(next.metadata).toEqual({});
  });

  it('keeps what was said of a workload for as long as its image stays', async () => {
    const all = await releases(
      ['a', { workload: 'api', metadata: { k: 'v' }, traceparent: CI }],
      ['a', { metadata: { other: '1' } }],
      ['b', {}],
    );
    expect(
      all.map(({ workloads }) => workloads[0].request?.traceparent),
    ).toEqual([CI, CI, undefined]);
    expect(all[0].traceparent).toBeUndefined();
  });
});

describe("a workload's origin commit", () => {
  it('stays for as long as its image does', async () => {
    const all = await releases(
      ['a', { originCommits: { api: 'abc1234' } }],
      ['a', { metadata: { k: 'v' } }],
      ['a', { images: { api: 'b' } }],
    );
    expect(all.map(({ workloads }) => workloads[0].commit)).toEqual([
      'abc1234',
      'abc1234',
      undefined,
    ]);
  });

  it('is refused for an unknown workload, and if it is no commit', async () => {
    expect(
      await releases(['a', { originCommits: { web: 'abc1234' } }]),
    ).toEqual([undefined]);
    expect(() => checkRequest({ originCommits: { api: 'main' } })).toThrow(
      'The origin commit "main" for api is not valid',
    );
  });
});

describe('a declared artifact', () => {
  const compose = (declared: object[], artifacts = {}, previous?: Snapshot) =>
    after(
      previous ? [previous] : [],
      { workloads: [], artifacts: declared },
      { artifacts },
    );

  it("keeps a supplied version until another is supplied or the file's changes", async () => {
    let previous: Snapshot | undefined;
    const history = [['1'], ['1', '2'], ['1'], ['3'], ['3', '4'], []];
    const versions = [];
    for (const [version, chart] of history) {
      previous = (
        await compose(
          [{ name: 'chart', version }],
          chart ? { chart } : {},
          previous,
        )
      ).snapshot;
      versions.push(previous?.artifacts.chart);
    }
    expect(versions).toEqual(['1', '2', '2', '3', '4', '4']);
  });

  it('leaves the release with its document, while an undeclared one stays', async () => {
    const first = await compose([], { sbom: '7' });
    const { snapshot } = await compose(
      [{ name: 'chart', version: '1' }],
      {},
      first.snapshot,
    );
    expect((await compose([], {}, snapshot)).snapshot?.artifacts).toEqual({
      sbom: '7',
    });
  });

  it.each(['chart', 'constructor'])(
    'named %s is refused with no version',
    async name => {
      expect(await compose([{ name }])).toEqual({
        awaited: { workloads: [], artifacts: [name] },
        problems: [
          {
            severity: 'error',
            message: `Artifact ${name} has no version yet.`,
            fix: expect.stringContaining(`--artifact ${name}=VERSION`),
          },
        ],
      });
    },
  );
});

it.each([
  ['declares others', ['chart'], [], ['shop has no artifact "sbom".']],
  ['declares that one', ['chart', 'sbom'], [], []],
  ['declares none', [], [], []],
  ['has it on record', ['chart'], ['sbom'], []],
])(
  'judges an artifact for an app that %s',
  (_, declared, recorded: string[], messages) => {
    const { problems } = composeSnapshot({
      app: 'shop',
      definition: {
        workloads: [],
        artifacts: declared.map(name => ({ name, version: '1' })),
      } as unknown as AppDefinition,
      request: { artifacts: { sbom: '2' } },
      heritage: {
        workloads: new Map(),
        artifacts: new Map(recorded.map(name => [name, { value: '1' }])),
      },
    });
    expect(problems.map(({ message }) => message)).toEqual(messages);
  },
);
