import { mockServices } from '@backstage/backend-test-utils';
import { StepDelay, StepFailure } from '@throughline/backstage-plugin-node';
import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { ApiClient } from '../../kubernetes/ApiClient';
import { withDeadline } from '../../runtime/withDeadline';
import { classify } from './classify';
import { KubernetesError } from './KubernetesError';
import { Outage } from './Outage';

function judge(error: unknown) {
  const logger = mockServices.logger.mock();
  const rollout = { app: 'shop', stage: 'dev', target: { cluster: 'local' } };
  const { retry } = classify(error, rollout, logger);
  if (logger.error.mock.calls.length > 0)
    return retry ? 'logs' : 'logs and fails';
  return retry ? 'waits' : 'fails';
}
const answer = (code: number) => new KubernetesError(code, {});
const coded = (code: string) => Object.assign(new Error('no'), { code });

it.each([
  [new StepDelay('later'), 'waits'],
  [new StepFailure('never'), 'fails'],
  [Outage.of(answer(403)), 'waits'],
  ...[401, 409, 429, 500, 503].map(code => [answer(code), 'waits']),
  ...[302, 400, 403, 406, 422].map(code => [answer(code), 'fails']),
  ...['40P01', '53300', '57P03', 'SQLITE_BUSY_SNAPSHOT'].map(code => [
    coded(code),
    'waits',
  ]),
  ...['23505', '42703', 'SQLITE_CONSTRAINT'].map(code => [
    coded(code),
    'logs and fails',
  ]),
  [new TypeError('x is not a function'), 'logs and fails'],
  [new RangeError('Maximum call stack size exceeded'), 'logs and fails'],
  ['no Error at all', 'logs and fails'],
])('a rollout that meets %s (case %#) %s', (error, outcome) => {
  expect(judge(error)).toBe(outcome);
});

describe('a rollout waits for a server that', () => {
  it.each<[string, RequestListener | undefined]>([
    ['is down', undefined],
    ['hangs up', request => request.socket.destroy()],
    [
      'breaks off its reply',
      (request, reply) => reply.write('{', () => request.socket.destroy()),
    ],
  ])('%s', async (_, listener) => {
    const server = createServer(listener);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    if (!listener) await once(server.close(), 'close');
    const client = new ApiClient(async () => ({
      server: url,
      headers: {},
      tls: {},
    }));
    const outcomes = [
      await fetch(url)
        .then(reply => reply.text())
        .catch(judge),
      await client.json({ path: '/' }).catch(judge),
    ];
    await client.close();
    outcomes.push(await client.json({ path: '/' }).catch(judge));
    server.close();
    expect(outcomes).toEqual(['waits', 'waits', 'waits']);
  });

  it('misses its deadline', async () => {
    const never = new Promise(() => {});
    expect(await withDeadline('It', 1, never).catch(judge)).toBe('waits');
  });
});
