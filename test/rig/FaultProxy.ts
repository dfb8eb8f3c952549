import { once } from 'node:events';
import {
  createServer,
  request as plain,
  type IncomingHttpHeaders,
  type IncomingMessage,
  type ServerResponse,
} from 'node:http';
import { Agent, request as secure } from 'node:https';
import type { AddressInfo } from 'node:net';
import { createInterface } from 'node:readline';
import { buffer } from 'node:stream/consumers';

export interface Exchange {
  /** From a `/from/NAME` at the start of the URL. */
  from?: string;
  method: string;
  /** With the query. */
  path: string;
  headers: IncomingHttpHeaders;
  body: Buffer;
  /** The client has its answer, or has given up. */
  closed: Promise<unknown>;
}

export interface Answer {
  status: number;
  headers?: Record<string, string>;
  body?: unknown;
  /** The server gets the request all the same. */
  passOn?: boolean;
}

/** It may change the exchange, take its time, and answer in the server's place. */
export type Interceptor = (
  exchange: Exchange,
) => Answer | void | Promise<Answer | void>;

export interface OpenWatch extends Exchange {
  stalled: boolean;
  expire(): void;
}

/** Stands on loopback in front of a server, and makes it misbehave. */
export class FaultProxy {
  url = '';
  readonly watches = new Set<OpenWatch>();
  readonly #interceptors = new Set<Interceptor>();
  readonly #observers: Array<
    (exchange: Exchange, status: number, reply: Buffer) => void
  > = [];
  readonly #held = new WeakMap<Exchange, (status: number) => void>();
  readonly #agent: Agent | undefined;
  readonly #server = createServer((request, response) =>
    this.#serve(request, response).catch(() => response.destroy()),
  );

  constructor(
    private readonly target: string,
    ca?: Buffer,
  ) {
    this.#agent = ca && new Agent({ keepAlive: true, ca });
  }

  async start() {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    this.url = `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
    return this;
  }

  stop() {
    this.#server.close().closeAllConnections();
    this.#agent?.destroy();
  }

  /** Returns what removes it. */
  intercept(interceptor: Interceptor): () => void {
    this.#interceptors.add(interceptor);
    return () => void this.#interceptors.delete(interceptor);
  }

  /** Catches the next request that matches. `release` lets it go on, and resolves with the server's status. */
  hold(matches: (exchange: Exchange) => unknown) {
    return new Promise<Exchange & { release(): Promise<number> }>(caught => {
      const remove = this.intercept(async exchange => {
        if (!matches(exchange)) return;
        remove();
        const answered = new Promise<number>(resolve =>
          this.#held.set(exchange, resolve),
        );
        await new Promise<void>(go =>
          caught({
            ...exchange,
            release() {
              go();
              return answered;
            },
          }),
        );
      });
    });
  }

  /** Hears what the server has answered, even if the client has died meanwhile. */
  observe(
    observer: (exchange: Exchange, status: number, reply: Buffer) => void,
  ) {
    this.#observers.push(observer);
  }

  async #serve(request: IncomingMessage, response: ServerResponse) {
    const [, from, path] = /^(?:\/from\/(\w+))?(.*)/.exec(request.url!)!;
    const {
      host: _host,
      'content-length': _length,
      'transfer-encoding': _chunked,
      ...headers
    } = request.headers;
    const exchange = {
      from,
      path,
      headers,
      method: request.method!,
      closed: new Promise(resolve => response.once('close', resolve)),
      body: await buffer(request),
    };
    let status = 0;
    try {
      let answer: Answer | void = undefined;
      for (const interceptor of [...this.#interceptors])
        if (this.#interceptors.has(interceptor))
          answer ??= await interceptor(exchange);
      if (!answer || answer.passOn) {
        const reply = await this.#forward(exchange);
        status = reply.statusCode!;
        if (status === 200 && path.includes('watch=true'))
          return this.#stream(exchange, reply, response);
        const body = await buffer(reply);
        for (const observer of this.#observers)
          observer(exchange, status, body);
        if (!answer)
          return void response.writeHead(status, reply.headers).end(body);
      }
      return void response
        .writeHead(answer.status, {
          'content-type': 'application/json',
          ...answer.headers,
        })
        .end(JSON.stringify(answer.body ?? {}));
    } finally {
      this.#held.get(exchange)?.(status);
    }
  }

  #forward({ method, path, headers, body }: Exchange) {
    const options = {
      method,
      agent: this.#agent,
      headers: { ...headers, 'content-length': body.length },
    };
    return new Promise<IncomingMessage>((resolve, reject) =>
      (this.#agent ? secure : plain)(this.target + path, options, resolve)
        .on('error', reject)
        .end(body),
    );
  }

  #stream(
    exchange: Exchange,
    reply: IncomingMessage,
    response: ServerResponse,
  ) {
    if (response.destroyed) return void reply.destroy();
    const gone = {
      type: 'ERROR',
      object: {
        kind: 'Status',
        code: 410,
        reason: 'Expired',
        message: 'too old resource version',
      },
    };
    const watch: OpenWatch = {
      ...exchange,
      stalled: false,
      expire: () =>
        response.writableEnded || response.end(`${JSON.stringify(gone)}\n`),
    };
    const isOpen = () => !watch.stalled && !response.writableEnded;
    this.watches.add(watch);
    response.writeHead(200).flushHeaders();
    createInterface(reply)
      .on('error', () => {})
      .on('line', line => isOpen() && response.write(`${line}\n`));
    reply.on(
      'close',
      () => isOpen() && (reply.complete ? response.end() : response.destroy()),
    );
    return void response.on('close', () => {
      this.watches.delete(watch);
      reply.destroy();
    });
  }
}
