import { formatFrequency, formatTime } from './units';

describe('a DORA figure in the unit that all stages share', () => {
  it.each([
    [3, '21 a week'],
    [0.1, '0.7 a week'],
    [0, '0 a week'],
  ])('%d deployments a day read %s', (perDay, text) => {
    expect(formatFrequency(perDay, 'week')).toBe(text);
  });

  it.each([
    [3_600, '1 hour'],
    [172_800, '48 hours'],
    [20, 'under 0.1 hours'],
    [undefined, undefined],
  ])('%p seconds read %p', (seconds, text) => {
    expect(formatTime(seconds, 'hour')).toBe(text);
  });
});
