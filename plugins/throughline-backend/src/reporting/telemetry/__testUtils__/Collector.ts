import { once } from 'node:events';
import {
  createServer,
  type IncomingHttpHeaders,
  type ServerResponse,
} from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { decodeOtlp, type ReceivedSpan } from './decodeOtlp';

/** An OTLP/HTTP receiver on loopback, which a test can make fail. */
export class Collector {
  /** Those that it has accepted. */
  readonly spans: ReceivedSpan[] = [];
  readonly requests: Array<{
    path?: string;
    headers: IncomingHttpHeaders;
    body: Buffer;
  }> = [];
  answer: (spans: ReceivedSpan[]) => number | 'hang' = () => 200;
  readonly #hung: ServerResponse[] = [];
  #port = 0;

  readonly #server = createServer(async (request, response) => {
    const { url: path, headers } = request;
    const raw = await buffer(request).catch(() => undefined);
    if (!raw) return;
    const body = headers['content-encoding'] === 'gzip' ? gunzipSync(raw) : raw;
    this.requests.push({ path, headers, body });
    const spans = headers['content-type']?.includes('json')
      ? []
      : decodeOtlp(body);
    const status = this.answer(spans);
    if (status === 'hang') {
      this.#hung.push(response);
      return;
    }
    if (status === 200) this.spans.push(...spans);
    response.writeHead(status).end();
  });

  get url() {
    return `http://127.0.0.1:${this.#port}`;
  }

  /** After `stop`, on the same port. */
  async start() {
    await once(this.#server.listen(this.#port, '127.0.0.1'), 'listening');
    this.#port = (this.#server.address() as AddressInfo).port;
    return this;
  }

  stop() {
    // An exporter would retry a cut connection, and so outlive the test.
    for (const response of this.#hung.splice(0)) response.writeHead(500).end();
    this.#server.close();
    this.#server.closeAllConnections();
  }
}
