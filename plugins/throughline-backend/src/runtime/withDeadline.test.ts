import { withDeadline } from './withDeadline';

describe('a call with a deadline', () => {
  afterEach(() => jest.useRealTimers());

  it('is reported as late, and aborted, however slow it was to start', async () => {
    jest.useFakeTimers();
    let given: AbortSignal | undefined;
    const result = withDeadline('The call', 5000, signal => {
      given = signal;
      jest.advanceTimersByTime(1000);
      return new Promise((_, reject) =>
        signal.addEventListener('abort', () => reject(new Error('aborted'))),
      );
    });
    expect(given?.aborted).toBe(false);
    jest.advanceTimersByTime(4000);
    await expect(result).rejects.toThrow('The call took more than 5 s');
    expect(given?.aborted).toBe(true);
  });

  it('gives an answer that comes in time', async () => {
    expect(await withDeadline('The call', 5000, async () => 7)).toBe(7);
  });
});
