import { HostChannel } from './HostChannel';

afterEach(() => jest.useRealTimers());

it('lets a repo that hangs delay the others of its host once, and briefly', async () => {
  jest.useFakeTimers();
  const sent: string[] = [];
  const send = async (id: string) => {
    sent.push(id);
    return id === 'hangs' ? new Promise<never>(() => {}) : ('done' as const);
  };
  const channel = new HostChannel('git.example.com', { send }, Date, () => {});
  const batchOf = (...ids: string[]) => ({
    messages: ids.map((id, index) => ({
      id: index,
      attempts: 0,
      payload: { id, repo: `https://git.example.com/acme/${id}` },
    })),
    signal: new AbortController().signal,
    done: jest.fn(),
    drop: jest.fn(),
    postpone: jest.fn(),
  });

  const first = batchOf('hangs', 'api');
  const sending = channel.send(first);
  await jest.advanceTimersByTimeAsync(2_000);
  await sending;
  const second = batchOf('hangs', 'web');
  await channel.send(second);

  expect(sent).toEqual(['hangs', 'api', 'web']);
  for (const { messages, done, postpone } of [first, second]) {
    expect(done.mock.calls).toEqual([[[messages[1]]]]);
    expect(postpone.mock.calls).toEqual([[[messages[0]], 1_000]]);
  }
});
