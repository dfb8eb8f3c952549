import { StepDelay, StepFailure } from '@throughline/backstage-plugin-node';
import {
  registriesOf,
  targetWith,
  viaGit,
} from '../../__testUtils__/pipelinesOf';
import { Background } from '../../engine/loop/Background';
import { cleanUp } from '../../engine/loop/cleanUp';
import { Checkouts } from './remote/Checkouts';

const repo = 'https://git.example.com/acme/deploy';

const DONE = { retry: false, wakeAt: Infinity };

/** A stage with one pull request to close, on a stand-in host. */
function setUp(removal?: string) {
  const host = {
    findPullRequests: jest.fn(async () => [{ number: 7, state: 'open' }]),
    closePullRequest: jest.fn(async () => {}),
    deleteBranch: jest.fn(async () => {}),
  };
  const clock = { now: 0 };
  let woken = () => {};
  const logger = { warn: () => {} };
  const stage: any = {
    record: {
      removal,
      memory: {
        cleanUps: [
          {
            kind: 'commit',
            driver: 'git',
            action: 'stop',
            repo,
            head: 'h',
            base: 'main',
            comment: 'Aborted',
          },
        ],
      },
    },
    services: {
      clock: { now: () => clock.now },
      background: new Background(),
      registries: registriesOf({
        checkouts: new Checkouts(),
        gitHosts: { repo: () => host },
        logger,
      }),
    },
    wake: () => woken(),
    save: async (change: object) => void Object.assign(stage.record, change),
  };
  const turn = () =>
    cleanUp(stage, targetWith(viaGit({ repo, path: 'shop' })), ['stop']);
  const attempt = async () => {
    const done = new Promise<void>(resolve => {
      woken = resolve;
    });
    await turn();
    await done;
    return turn();
  };
  return { host, clock, turn, attempt };
}

it('holds the stage through a rate limit, and asks no sooner than it may', async () => {
  const { host, clock, turn, attempt } = setUp();
  host.closePullRequest.mockRejectedValueOnce(new StepDelay('limited', 9000));
  const held = {
    obstacle: expect.stringMatching(/closed: limited$/),
    wakeAt: 9000,
    retry: false,
  };
  expect(await attempt()).toEqual(held);
  expect(await turn()).toEqual(held);
  expect(host.findPullRequests).toHaveBeenCalledTimes(1);
  expect(host.deleteBranch).not.toHaveBeenCalled();

  clock.now = 9000;
  expect(await attempt()).toEqual(DONE);
  expect(host.deleteBranch).toHaveBeenCalledWith('h');
});

it('waits out a refusal while the stage writes there, but not when it is being removed', async () => {
  const [kept, removed] = [setUp(), setUp('going')];
  for (const { host } of [kept, removed])
    host.findPullRequests.mockRejectedValue(new StepFailure('no such repo'));
  expect((await kept.attempt()).obstacle).toContain('no such repo');
  expect(await removed.attempt()).toEqual(DONE);
});

it('is not held up by a branch that may not be deleted', async () => {
  const { host, attempt } = setUp();
  host.deleteBranch.mockRejectedValue(new StepFailure('protected'));
  expect(await attempt()).toEqual(DONE);
});
