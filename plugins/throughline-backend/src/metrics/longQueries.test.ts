import { splitQuery } from '@throughline/backstage-plugin-spec';
import { runInNewContext } from 'node:vm';
import { isAllowed } from '../sources/allowedSources';
import { fillPromQL } from './fillPromQL';

// Each input is so far past its limit that linear work takes milliseconds, and any other takes minutes.
const promptly = <T>(work: () => T): T =>
  runInNewContext('work()', { work }, { timeout: 10_000 });

describe('long text', () => {
  it('is split at its placeholders promptly, though one is never closed', () => {
    const query = `{{${`${' '.repeat(99)}x`.repeat(10_000)}`;
    expect(promptly(() => splitQuery(query)).parts).toEqual([query]);
  });

  it('is filled promptly, though it is all placeholders', () => {
    const { parts, placeholders } = splitQuery(
      'a=~"{{ app }}",'.repeat(50_000),
    );
    const values = placeholders.map(() => 'a.b');
    expect(promptly(() => fillPromQL(parts, values))).toBe(
      'a=~"a\\\\.b",'.repeat(50_000),
    );
  });

  it('is matched against a pattern with several stars promptly', () => {
    const source = `https://example.com/${'a-'.repeat(100_000)}`;
    const patterns = ['https://example.com/*-*-*-app'];
    expect(promptly(() => isAllowed(source, patterns))).toBe(false);
    expect(isAllowed(`${source}app/tree/main`, patterns)).toBe(true);
  });
});
