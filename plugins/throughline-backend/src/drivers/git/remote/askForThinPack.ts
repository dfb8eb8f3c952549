import type { HttpClient } from 'isomorphic-git';

const LENGTH_DIGITS = 4;
const CAPABILITY = ' thin-pack';

/**
 * Adds a capability that isomorphic-git can read but does not ask for. Without it, Git answers a shallow fetch with
 * every file of the commit, even those that it knows the client to have.
 */
export function askForThinPack(http: HttpClient): HttpClient {
  return {
    request: request =>
      http.request({ ...request, body: request.body && amend(request.body) }),
  };
}

/** The capabilities end the first line, which starts with its own length. */
async function* amend(
  body: AsyncIterable<Uint8Array>,
): AsyncIterableIterator<Uint8Array> {
  const chunks: Uint8Array[] = [];
  for await (const chunk of body) chunks.push(chunk);
  const text = Buffer.concat(chunks).toString();
  const length = parseInt(text.slice(0, LENGTH_DIGITS), 16) + CAPABILITY.length;
  yield Buffer.from(
    length.toString(16).padStart(LENGTH_DIGITS, '0') +
      text.slice(LENGTH_DIGITS).replace('\n', `${CAPABILITY}\n`),
  );
}
