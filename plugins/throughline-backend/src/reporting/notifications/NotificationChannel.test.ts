import { inert } from './inert';
import { NotificationChannel } from './NotificationChannel';

afterEach(() => jest.useRealTimers());

it.each([
  ['<!channel> <@U1> <#C1>', '＜!channel> ＜@\u200bU1> ＜#C1>'],
  ['<https://a.example|b.example\n>', '＜https://a.example|b.example\n>'],
  ['@here _@oncall_ x@Channel', '@\u200bhere _@\u200boncall_ x@\u200bChannel'],
  ...['errors < 5', 'api@sha256:0a by ada@example.com'].map(same => [
    same,
    same,
  ]),
])('makes %j harmless in a chat', (text, expected) => {
  expect(inert(text)).toBe(expected);
});

it('cuts text to what Slack takes, between characters', () => {
  expect(inert('😀'.repeat(2_000))).toBe(`${'😀'.repeat(1_499)}…`);
});

it('waits out the minute for which the Slack module may hold a call, since a repeat would be posted too', async () => {
  jest.useFakeTimers();
  const send = () => new Promise<void>(resolve => setTimeout(resolve, 61_000));
  const store: any = { onRolloutChange() {}, onWaitForPerson() {} };
  const batch: any = {
    messages: [{ id: 1, attempts: 0, payload: { payload: { title: 'A' } } }],
    signal: new AbortController().signal,
    done: jest.fn(),
    postpone: jest.fn(),
  };
  const channel = new NotificationChannel({ send }, store, Date, {} as any);
  const sending = channel.send(batch);
  await jest.advanceTimersByTimeAsync(61_000);
  await sending;
  expect(batch.done).toHaveBeenCalledTimes(1);
});
