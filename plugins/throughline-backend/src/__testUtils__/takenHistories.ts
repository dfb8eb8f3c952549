/** A release, with its value for the key `menu` if it sets one, or a person's edit of that key. */
export type Event =
  { release: number; sets?: string; fails?: true } | { edit: string };

const TAKEN: Event[] = [{ release: 1 }, { release: 2, sets: 'two' }];
const BACK = { release: 1 };

/** The key starts as "first". Each row has what it holds in the end, and whether the last rollout says that it left it. */
export const TAKEN_HISTORIES: Array<[string, Event[], string, boolean]> = [
  ['nobody else has touched it', [...TAKEN, BACK], 'first', false],
  [
    'a later release has changed it',
    [...TAKEN, { release: 3, sets: 'three' }, BACK],
    'first',
    false,
  ],
  [
    'a later release has failed',
    [...TAKEN, { release: 3, sets: 'three', fails: true }, BACK],
    'first',
    false,
  ],
  [
    'the rollback is retried',
    [...TAKEN, { ...BACK, fails: true }, BACK],
    'first',
    false,
  ],
  [
    'a person has changed it',
    [...TAKEN, { edit: 'theirs' }, BACK],
    'theirs',
    true,
  ],
  [
    'a person has changed it after a release dropped it',
    [...TAKEN, { release: 3 }, { edit: 'theirs' }, BACK],
    'theirs',
    true,
  ],
  [
    'a release has taken it anew from a person',
    [
      ...TAKEN,
      { release: 3 },
      { edit: 'theirs' },
      { release: 4, sets: 'four' },
      BACK,
    ],
    'theirs',
    false,
  ],
  [
    'a release has taken it anew untouched',
    [...TAKEN, { release: 3 }, { release: 4, sets: 'four' }, BACK],
    'first',
    false,
  ],
];

export const snapshotSetting = (menu: string | undefined) => ({
  definition: {
    workloads: [],
    artifacts: menu ? [{ name: 'menu', set: { helm: 'menu' } }] : [],
  },
  workloads: [],
  artifacts: menu ? { menu } : {},
});

/** A stand-in for the tables of claims and rollouts. */
export function claimsStore(): any {
  let claims = '[]';
  const store = {
    lastSuccess: undefined,
    transaction: (work: (inner: unknown) => unknown): unknown => work(store),
    valueClaims: {
      lock() {},
      of: async () => JSON.parse(claims),
      put: (_: string, next: unknown) => (claims = JSON.stringify(next)),
    },
    rollouts: { newest: async (): Promise<unknown> => store.lastSuccess },
  };
  return store;
}
