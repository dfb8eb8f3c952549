import { createHash } from 'node:crypto';
import { digest } from './digest';

// Stored digests were made from exactly this text.
it('hashes JSON with whole-number keys first, and the others by code unit', () => {
  const value = {
    b: [{ z: undefined, y: null }, undefined],
    10: new Date(0),
    9: JSON.parse('{"a":1,"__proto__":{"d":1,"c":2}}'),
    é: 1,
    B: 'text',
  };
  const text =
    '{"9":{"__proto__":{"c":2,"d":1},"a":1},"10":"1970-01-01T00:00:00.000Z","B":"text","b":[{"y":null},null],"é":1}';
  expect(digest(value)).toBe(
    createHash('sha256').update(text).digest('hex').slice(0, 32),
  );
});
