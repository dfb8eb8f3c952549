import { StepFailure } from '@throughline/backstage-plugin-node';
import {
  registriesOf,
  targetWith,
  VIA_ARGOCD,
  VIA_GIT_AND_ARGOCD,
  viaGit,
} from '../../__testUtils__/pipelinesOf';

const step = (kind: string, role = 'deploy'): any => ({ kind, role });
const driver = (name: string, ...kinds: string[]) => ({
  name,
  stepKinds: kinds.map(kind => ({ kind })),
});
const withModules = (modules: object) => registriesOf({}, modules);
const registries = withModules({
  drivers: [driver('acme', 'ship')],
  checkKinds: [{ kind: 'ticket' }],
});
const ACME = { driver: 'acme', destinations: { acme: 'north' } };
const GONE = { driver: 'gone', destinations: { gone: {} } };

describe('a step fails, and nothing runs in its place,', () => {
  it.each([
    [
      'if its driver is unknown',
      GONE,
      step('ship'),
      'this backend has no driver "gone". Ask the operator to install the module that adds it',
    ],
    [
      'even where it is named as that of apply',
      GONE,
      step('apply'),
      'no driver "gone"',
    ],
    ['even where any driver has it', GONE, step('arrive'), 'no driver "gone"'],
    [
      'if the driver that follows is unknown',
      { ...ACME, destinations: GONE.destinations },
      step('ship'),
      'no driver "gone"',
    ],
    [
      'if no driver has its kind',
      ACME,
      step('fly'),
      'the acme driver has no step of kind "fly". Ask the operator to upgrade',
    ],
    [
      'if only apply has its kind',
      ACME,
      step('apply'),
      'the acme driver has no step of kind "apply"',
    ],
    [
      'if only a check has its kind',
      ACME,
      step('task'),
      'the acme driver has no step of kind "task"',
    ],
    [
      'if it is an unknown check',
      ACME,
      step('uses:tiket', 'check'),
      'it uses "tiket", and no module of this portal adds such a kind of check. Use one of ticket, or ask',
    ],
    [
      'if a Task names a built-in check',
      ACME,
      step('uses:task', 'check'),
      'it uses "task", and no module',
    ],
    [
      "if a check has a driver's kind",
      targetWith(),
      step('apply', 'check'),
      'no module of this portal',
    ],
  ])('%s', (_, target, unknown, message) => {
    const find = () => registries.kindOf(target, unknown);
    expect(find).toThrow(StepFailure);
    expect(find).toThrow(message);
  });
});

it('suggests no check where no module adds one', () => {
  expect(() =>
    registriesOf().checkKindOf(step('uses:ticket', 'check')),
  ).toThrow('such a kind of check. Ask the operator to install the module');
});

it.each([
  ['arrive', 'argocd', VIA_GIT_AND_ARGOCD],
  ['sync', 'argocd', VIA_GIT_AND_ARGOCD],
  ['commit', 'git', VIA_GIT_AND_ARGOCD],
  ['arrive', 'argocd', VIA_ARGOCD],
  ['arrive', 'no driver', viaGit()],
  ['prune', 'no driver', {}],
  ['apply', 'apply', {}],
])(
  'runs %s as that of %s, with its destination (case %#)',
  (name, owner, stage) => {
    const target = targetWith(stage);
    const { kind, destination } = registries.kindOf(target, step(name));
    const found = registries
      .driversOf(target)
      .find(each => each.driver.stepKinds.includes(kind));
    expect([kind.kind, found?.driver.name ?? 'no driver']).toEqual([
      name,
      owner,
    ]);
    expect(destination).toBe(target.destinations[owner]);
  },
);

it("prefers the following driver's step to the stage's own driver's", () => {
  const both = withModules({
    drivers: [driver('own', 'ship'), driver('next', 'ship')],
  });
  // The order in which destinations are stored does not say which is the stage's own.
  const target = {
    driver: 'own',
    destinations: { next: 'second', own: 'first' },
  };
  expect(both.kindOf(target, step('ship')).destination).toBe('second');
});

it('lets a rollout end whose driver and check are gone', () => {
  const check = step('uses:gone', 'check');
  const before: any = {
    target: GONE,
    state: 'Running',
    root: { kind: 'rollout', children: [check] },
  };
  const after = { ...before, state: 'Aborted' };
  const { cleanUps, creates } = registries.effectsOf(before, after, {
    definition: {},
  } as any);
  expect([cleanUps, creates(check)]).toEqual([[], []]);
  expect(registries.start(check, 1)).toBe(check);
});

it.each([
  [{ kind: 'task' }, true],
  [{ kind: 'commit', driver: 'git' }, true],
  [{ kind: 'commit' }, false],
  [{ kind: 'task', driver: 'acme' }, false],
  [{ kind: 'commit', driver: 'gone' }, false],
])('knows how to clean up after %j: %s', (left, known) => {
  expect(
    registries.leftoversOf({ ...left, action: 'stop' }) !== undefined,
  ).toBe(known);
});

it.each([
  [
    { checkKinds: [{ kind: 'ticket' }, { kind: 'ticket' }] },
    'Two kinds of check are named "ticket". Rename one.',
  ],
  [
    { drivers: [driver('acme', 'ship', 'ship')] },
    'Two kinds of step of the acme driver are named "ship"',
  ],
  [
    { drivers: [driver('acme', 'phase')] },
    'has a step of kind "phase", which means something else',
  ],
  [{ checkKinds: [{ kind: 'My Ticket' }] }, 'which no Task could name'],
])('refuses to start with %j', (modules, message) => {
  expect(() => withModules(modules)).toThrow(message);
});
