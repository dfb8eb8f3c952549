/** Named as the error of `AbortSignal.timeout` is. */
class TimeoutError extends Error {
  readonly name = 'TimeoutError';
}

/**
 * Stops waiting for a call at the deadline, even if the call goes on. A call given as a function gets a signal, which is
 * aborted only once the deadline has been reported, so that the error is always the same.
 */
export async function withDeadline<T>(
  what: string,
  milliseconds: number,
  call: Promise<T> | ((signal: AbortSignal) => Promise<T>),
): Promise<T> {
  const controller = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  const deadline = new Promise<never>((_, reject) => {
    timer = setTimeout(() => {
      reject(
        new TimeoutError(`${what} took more than ${milliseconds / 1000} s`),
      );
      controller.abort();
    }, milliseconds);
  });
  try {
    return await Promise.race([
      deadline,
      typeof call === 'function' ? call(controller.signal) : call,
    ]);
  } finally {
    clearTimeout(timer);
  }
}
