import {
  aRollout,
  backendUrl,
  replies,
  requests,
} from '../__testUtils__/scriptedBackend';
import { run } from '../run';

const ROLLBACK = 'POST /apps/shop/stages/prod/rollbacks';
const FAILED_EARLY = {
  rollout: aRollout({ release: 5, state: 'Failed' }),
  lastSucceeded: aRollout(),
  rollback: { release: 3, leaves: 4, reason: 'Release 4 still runs here' },
};
const CRASHED = { ...FAILED_EARLY, rollback: { release: 4, leaves: 5 } };
const SUCCEEDED = { ...FAILED_EARLY, rollout: aRollout() };
const ABORTED_ROLLBACK = {
  ...FAILED_EARLY,
  rollout: aRollout({
    release: 3,
    state: 'Aborted',
    decision: { kind: 'rollback' },
  }),
};

// prettier-ignore
it.each<[string, object, string | undefined, string[], asks: boolean, goes: boolean]>([
  ['asks before it takes out the release before a failed one', FAILED_EARLY, 'y', [], true, true],
  ['stops unless the answer is yes', FAILED_EARLY, '', [], true, false],
  ['goes on where nobody can answer', FAILED_EARLY, undefined, [], false, true],
  ['does not ask if a release is named', FAILED_EARLY, '', ['--release', '3'], false, true],
  ['does not ask about a release that failed in the cluster', CRASHED, '', [], false, true],
  ['does not ask about the newest release', SUCCEEDED, '', [], false, true],
  ['does not ask to repeat a rollback', ABORTED_ROLLBACK, '', [], false, true],
])('rollback %s', async (_, stage, answer, flags, asks, goes) => {
  replies['GET /apps/shop'] = [{ stages: [{ name: 'prod', ...stage }] }];
  replies[ROLLBACK] = [{ rollout: aRollout({ release: 3 }), created: true }];
  const ask = jest.fn(async () => answer ?? '');
  const code = await run(['rollback', 'shop', 'prod', ...flags], {
    env: { THROUGHLINE_URL: backendUrl() },
    ask: answer === undefined ? undefined : ask,
    out() {},
    err() {},
  });
  expect({
    code,
    asks: ask.mock.calls.length > 0,
    goes: requests.some(({ route }) => route === ROLLBACK),
  }).toEqual({ code: goes ? 0 : 1, asks, goes });
});
