import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { KubeClient } from '../../rig/KubeClient';
import type { Copy } from './copies';

/**
 * A stand-in for the API server. Its lists hold a real cluster's objects of the model app, once for each copy.
 * Its watches stay silent, and it takes no write.
 */
export class ReplayServer {
  readonly writes: string[] = [];
  readonly #watches = new Set<ServerResponse>();
  readonly #lists = new Map<
    string,
    Promise<{ items: string[]; resourceVersion: string }>
  >();
  readonly #server = createServer(({ method, url = '' }, response) => {
    if (method !== 'GET') {
      this.writes.push(`${method} ${url}`);
      response.writeHead(503).end();
      return;
    }
    this.#answer(new URL(url, 'http://127.0.0.1'), response).catch(error =>
      // The real cluster lacks the kind, or the object.
      response
        .writeHead(404)
        .end(JSON.stringify({ code: 404, message: error.message })),
    );
  });

  constructor(
    private readonly kube: KubeClient,
    private readonly model: string,
    private readonly copies: Copy[],
  ) {}

  get watching(): number {
    return this.#watches.size;
  }

  /** Gives its address. */
  async start(): Promise<string> {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  /** Tells each watch that its position is too old, so that it lists anew. */
  expireWatches(): void {
    for (const watch of this.#watches)
      watch.end(
        `${JSON.stringify({ type: 'ERROR', object: { code: 410 } })}\n`,
      );
    this.#watches.clear();
  }

  stop(): void {
    this.#server.close().closeAllConnections();
  }

  async #answer({ pathname, searchParams }: URL, response: ServerResponse) {
    if (searchParams.has('watch')) {
      this.#watches.add(
        response.on('close', () => this.#watches.delete(response)),
      );
      response.flushHeaders();
      return;
    }
    if (!searchParams.has('limit')) {
      response.end(await this.kube.send('GET', pathname));
      return;
    }
    const selector = encodeURIComponent(
      searchParams.get('labelSelector') ?? '',
    );
    const path = `${pathname}?labelSelector=${selector}`;
    if (!this.#lists.has(path)) this.#lists.set(path, this.#list(path));
    const { items, resourceVersion } = await this.#lists.get(path)!;
    const total = items.length * this.copies.length;
    const from = Number(searchParams.get('continue'));
    const to = Math.min(from + Number(searchParams.get('limit')), total);
    const page: string[] = [];
    for (let at = from; at < to; at++)
      page.push(
        this.copies[Math.floor(at / items.length)](items[at % items.length]),
      );
    const metadata = {
      resourceVersion,
      continue: to < total ? String(to) : undefined,
    };
    response.end(
      `{"metadata":${JSON.stringify(metadata)},"items":[${page.join()}]}`,
    );
  }

  async #list(path: string) {
    const { items, metadata } = await this.kube.get(path);
    return {
      items: (items as object[])
        .map(item => JSON.stringify(item))
        .filter(text => text.includes(this.model)),
      resourceVersion: metadata.resourceVersion as string,
    };
  }
}
