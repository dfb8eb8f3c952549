import createKnex, { type Knex } from 'knex';
import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { mayPass } from './classify';

// The driver and the pool give many of their errors no code, so these are the real ones, through a proxy that can be cut.

const sockets = new Set<Socket>();
const target = new URL(
  process.env.BACKSTAGE_TEST_DATABASE_POSTGRES18_CONNECTION_STRING!,
);
let state: 'open' | 'cut' | 'silent';
const proxy = createServer(client => {
  if (state === 'cut') return void client.destroy();
  sockets.add(client.on('error', () => {}));
  if (state === 'silent') return undefined;
  const server = connect(Number(target.port), target.hostname);
  server.on('error', () => {}).on('close', () => client.destroy());
  client
    .on('close', () => server.destroy())
    .pipe(server)
    .pipe(client);
  return undefined;
});
function cut() {
  state = 'cut';
  for (const socket of sockets) socket.destroy();
}

let knex: Knex;
beforeEach(async () => {
  state = 'open';
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const url = new URL(target);
  url.host = `127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  knex = createKnex({ client: 'pg', connection: url.href, log: { warn() {} } });
});
afterEach(async () => {
  cut();
  await knex.destroy();
  await new Promise(closed => proxy.close(closed));
});

const END_SESSION = 'select pg_terminate_backend(pg_backend_pid())';
const outcomeOf = (work: PromiseLike<unknown>) =>
  Promise.resolve(work).then(
    () => 'no error',
    error => (mayPass(error) ? 'may pass' : `stays: ${error.message}`),
  );

it.each<[string, () => PromiseLike<unknown>]>([
  [
    'is down',
    () => once(proxy.close(), 'close').then(() => knex.raw('select 1')),
  ],
  [
    'hangs up on a new connection',
    () => {
      cut();
      return knex.raw('select 1');
    },
  ],
  [
    'does not answer',
    () => {
      state = 'silent';
      knex.client.pool.acquireTimeoutMillis = 50;
      return knex.raw('select 1');
    },
  ],
  [
    'is cut off during a query',
    () => knex.raw('select pg_sleep(1)').on('query', () => setImmediate(cut)),
  ],
  ['ends the session', () => knex.raw(END_SESSION)],
  [
    'ends the session in a transaction',
    () => knex.transaction(inside => inside.raw(END_SESSION)),
  ],
  ['is cut off before a commit', () => knex.transaction(async () => cut())],
  [
    'ends a transaction that a frozen replica left idle',
    () =>
      knex.transaction(async inside => {
        const connection = await inside.client.acquireConnection();
        const ended = new Promise(resolve => connection.once('end', resolve));
        await inside.raw('set local idle_in_transaction_session_timeout = 1');
        await ended;
        await inside.raw('select 1');
      }),
  ],
  [
    'is no longer connected, at shutdown',
    () => knex.destroy().then(() => knex.raw('select 1')),
  ],
])('the error may pass when PostgreSQL %s', async (_, work) => {
  expect(await outcomeOf(work())).toBe('may pass');
});

it('the error stays when the statement is at fault', async () => {
  expect(await outcomeOf(knex.raw('select nothing'))).toMatch(
    /^stays: .*does not exist/,
  );
});
