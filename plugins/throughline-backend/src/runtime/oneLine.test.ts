import { mockServices } from '@backstage/backend-test-utils';
import { commitMessage } from '../drivers/git/commitMessage';
import { literal } from '../gitHosts/markdown';
import {
  approvalNotice,
  failureNotice,
} from '../reporting/notifications/notices';
import { rolloutOf } from '../reporting/telemetry/__testUtils__/rollouts';
import { oneLineLogger } from './oneLineLogger';

const FORGED = 'before\r\n\u001b\u009b\u2028\u202eafter';
const entity = { ref: 'component:default/shop', owner: 'group:default/a' };
const failed = rolloutOf(1, { reason: FORGED, target: { entity } }).ended(
  'Failed',
);

it.each<[string, () => string | undefined]>([
  [
    'the log',
    () => {
      const logger = mockServices.logger.mock();
      oneLineLogger(logger).info(FORGED);
      return logger.info.mock.calls[0][0];
    },
  ],
  [
    'the notice of a failure',
    () => failureNotice({ after: failed } as any)?.payload.description,
  ],
  [
    'the notice of an approval',
    () =>
      approvalNotice({
        app: { entity },
        groups: [],
        pending: { askers: ['user:default/b'], reason: FORGED },
      } as any)?.payload.description,
  ],
  [
    'a commit message',
    () =>
      commitMessage(failed, {
        spanId: failed.spanId,
        changes: [FORGED],
        skipCi: false,
      }),
  ],
  ['a pull request', () => literal(FORGED)],
])("a user's text is one line without control characters in %s", (_, text) => {
  expect(text()).toContain('before after');
});
