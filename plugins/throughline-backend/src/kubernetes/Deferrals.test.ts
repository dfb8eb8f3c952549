import { KubernetesError } from '../model/errors/KubernetesError';
import { Deferrals, notBeforeOf } from './Deferrals';

it.each([
  ['3', 3000],
  ['Thu, 01 Jan 1970 00:00:07 GMT', 7000],
  ['86400', 300_000],
  ['soon', undefined],
  [undefined, undefined],
])('reads Retry-After: %s as %s', (header, time) => {
  expect(notBeforeOf(header, 0)).toBe(time);
});

it('waits out a short deferral, refuses during a long one, and holds up no other request', async () => {
  const deferrals = new Deferrals();
  const { signal } = new AbortController();
  const [short, long] = [50, 60_000].map(
    ms => new KubernetesError(429, {}, Date.now() + ms),
  );
  deferrals.note('PATCH /a', short);
  deferrals.note('PATCH /b', long);
  await deferrals.pass('PATCH /a', signal);
  expect(Date.now()).toBeGreaterThanOrEqual(short.notBefore! - 2);
  await expect(deferrals.pass('PATCH /b', signal)).rejects.toBe(long);
  await expect(deferrals.pass('PATCH /c', signal)).resolves.toBeUndefined();
});
