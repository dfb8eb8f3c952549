import { admit } from './demoUsers';

const AT_HOME = { user: 'ana', address: '127.0.0.1', nodeEnv: 'development' };

describe("the demo's sign-in", () => {
  it.each(['127.0.0.1', '::1', '::ffff:127.0.0.1'])(
    'admits a user at %s',
    address => {
      expect(admit({ ...AT_HOME, address })).toBe('ana');
    },
  );

  it.each([
    [{ nodeEnv: 'production' }, /only in development/],
    [{ nodeEnv: undefined }, /only in development/],
    [{ address: '192.0.2.127' }, /only from the machine/],
    [{ address: undefined }, /only from the machine/],
    [{ user: undefined }, /x-demo-user/],
  ])('refuses %p', (attempt, why) => {
    expect(() => admit({ ...AT_HOME, ...attempt })).toThrow(why);
  });
});
