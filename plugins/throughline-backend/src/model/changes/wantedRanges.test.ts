import { wantedRanges } from './wantedRanges';

const SOURCE = 'https://git.example.com/acme/deploy';
const API = 'https://git.example.com/acme/api';

function release(
  id: number,
  commit: string | undefined,
  workloads: Record<string, any> = {},
  more = {},
): any {
  const entries = Object.entries(workloads);
  return {
    id,
    sourceRepo: SOURCE,
    snapshot: {
      commit,
      definition: {
        workloads: entries.map(([name, { stated }]) => ({
          name,
          origin: stated,
        })),
      },
      workloads: entries.map(([name, each]) => ({ name, image: 'i', ...each })),
    },
    ...more,
  };
}

it.each([
  [
    'the source, and each origin',
    release(1, 's1', { api: { stated: API, commit: 'a1' } }),
    release(2, 's2', { api: { stated: `${API}.git`, commit: 'a2' } }),
    ['deploy s1..s2', 'api a1..a2 api'],
  ],
  [
    'workloads that move together once',
    release(1, 's1', { api: { commit: 's1' }, web: { commit: 's1' } }),
    release(2, 's2', { api: { commit: 's2' }, web: { commit: 's2' } }),
    ['deploy s1..s2 api web'],
  ],
  [
    'an image that catches up with its own repo',
    release(1, 's3', { api: { commit: 's1' } }),
    release(2, 's3', { api: { commit: 's2' } }),
    ['deploy s1..s2 api'],
  ],
  [
    "a workload's first commit of its own from the source's",
    release(1, 's1', { api: {} }),
    release(2, 's1', { api: { commit: 's2' } }),
    ['deploy s1..s2 api'],
  ],
  [
    'the origin that an image names, unless the spec has one',
    release(1, 's1'),
    release(2, 's1', {
      api: { origin: API, commit: 'a1' },
      web: { origin: API, stated: SOURCE, commit: 's2' },
    }),
    ['api ..a1 api', 'deploy s1..s2 web'],
  ],
  [
    "an image that no longer names its commit up to the source's",
    release(1, 's3', { api: { commit: 's1' } }),
    release(2, 's3', { api: { image: 'new' } }),
    ['deploy s1..s3 api'],
  ],
  [
    'an origin that has moved to another repo with its last commit',
    release(1, 's1', { api: { stated: `${API}-old`, commit: 'a1' } }),
    release(2, 's1', { api: { stated: API, commit: 'a2', image: 'new' } }),
    ['api a1..a2 api'],
  ],
  [
    'a source that has moved to another repo with its last commit',
    release(1, 'a1', {}, { sourceRepo: API }),
    release(2, 's1'),
    ['deploy a1..s1'],
  ],
])('compares %s', (_, from, to, expected) => {
  const { ranges, gaps } = wantedRanges({ from, to });

  expect(
    ranges.map(({ repo, base, head, workloads }) =>
      [repo.split('/').at(-1), `${base}..${head}`, ...workloads].join(' '),
    ),
  ).toEqual(expected);
  expect(gaps).toEqual([]);
});

it("counts from the app's oldest release where a stage has run nothing", () => {
  const { ranges } = wantedRanges({
    oldest: release(1, 's1'),
    to: release(3, 's3'),
  });

  expect(ranges.map(({ base, head }) => [base, head])).toEqual([
    ['s1', 's3'],
    ['', 's1'],
  ]);
});

it('says which commit it lacks, but only for what has changed', () => {
  const from = release(1, 's1', { api: { stated: API }, web: { stated: API } });
  const to = release(2, 's1', {
    api: { stated: API, image: 'new' },
    web: { stated: API },
  });

  expect(wantedRanges({ from, to }).gaps).toEqual([
    `Release 2 does not say which commit of ${API} the workload api is built from. Release it with --origin-commit api=SHA.`,
  ]);
});

it('says why a source on no Git host has no list, even if the commit stays', () => {
  const on = (id: number) => release(id, 's1', {}, { sourceRepo: '' });

  expect(wantedRanges({ from: on(1), to: on(2) })).toEqual({
    ranges: [],
    gaps: [expect.stringMatching(/not in a repo on GitHub, GitLab or Gitea/)],
  });
});

it.each([
  [
    'a new image has lost its origin',
    release(1, 's1', { api: { origin: API, commit: 'a1' } }),
    release(2, 's1', { api: { image: 'new' } }),
    `Release 2 does not say which commit of ${API} the workload api`,
  ],
  [
    'the image before named no commit',
    release(1, 's1', { api: { stated: API } }),
    release(2, 's1', { api: { stated: API, commit: 'a9', image: 'new' } }),
    `Release 1 does not say which commit of ${API} the workload api`,
  ],
  [
    'the release before named no commit',
    release(1, undefined),
    release(2, 's9'),
    `Release 1 does not say which commit of ${SOURCE} it is made from`,
  ],
])('does not pass for whole where %s', (_, from, to, gap) => {
  expect(wantedRanges({ from, to }).gaps).toEqual([
    expect.stringContaining(gap),
  ]);
});
