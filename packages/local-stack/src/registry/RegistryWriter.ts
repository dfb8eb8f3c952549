import { createHash } from 'node:crypto';

export const OCI = 'application/vnd.oci.image';
const MANIFEST = `${OCI}.manifest.v1+json`;
const INDEX = `${OCI}.index.v1+json`;

export interface Descriptor {
  mediaType: string;
  digest: string;
  size: number;
}

export interface ImageContent {
  /** Uncompressed, and in the repository already. */
  layers?: Descriptor[];
  config?: {
    User?: string;
    Entrypoint?: string[];
    Cmd?: string[];
    Env?: string[];
    Labels?: Record<string, string>;
  };
  annotations?: Record<string, string>;
}

const ARCHITECTURE = process.arch === 'x64' ? 'amd64' : process.arch;

const digestOf = (content: Buffer) =>
  `sha256:${createHash('sha256').update(content).digest('hex')}`;

/** Pushes to a registry over plain HTTP. */
export class RegistryWriter {
  constructor(
    private readonly host: string,
    private readonly login?: { username: string; password: string },
  ) {}

  /** With no tag, the image has only its digest. */
  async pushImage(
    name: string,
    tag: string | undefined,
    { layers = [], config = {}, annotations }: ImageContent = {},
  ): Promise<Descriptor> {
    const description = {
      os: 'linux',
      architecture: ARCHITECTURE,
      config,
      rootfs: { type: 'layers', diff_ids: layers.map(({ digest }) => digest) },
    };
    return this.#put(name, tag, MANIFEST, {
      config: await this.upload(
        name,
        `${OCI}.config.v1+json`,
        Buffer.from(JSON.stringify(description)),
      ),
      layers,
      annotations,
    });
  }

  /** An index of images that are in the repository, by their operating systems. Attestations have `unknown`. */
  pushIndex(
    name: string,
    tag: string,
    images: Record<string, Descriptor>,
    annotations?: Record<string, string>,
  ): Promise<Descriptor> {
    const manifests = Object.entries(images).map(([os, image]) => ({
      ...image,
      platform: { os, architecture: os === 'unknown' ? os : ARCHITECTURE },
    }));
    return this.#put(name, tag, INDEX, { manifests, annotations });
  }

  /** Makes the layers of another image part of this repository. */
  async borrowLayers(
    name: string,
    from: { name: string; tag: string },
  ): Promise<Descriptor[]> {
    const response = await this.#call(
      'GET',
      `/v2/${from.name}/manifests/${from.tag}`,
      { accept: MANIFEST },
    );
    const { layers }: { layers: Descriptor[] } = await response.json();
    for (const { digest } of layers)
      await this.#call(
        'POST',
        `/v2/${name}/blobs/uploads/?mount=${digest}&from=${from.name}`,
      );
    return layers;
  }

  async upload(
    name: string,
    mediaType: string,
    content: Buffer,
  ): Promise<Descriptor> {
    const digest = digestOf(content);
    const { headers } = await this.#call('POST', `/v2/${name}/blobs/uploads/`);
    const location = `${headers.get('location')}&digest=${digest}`;
    await this.#call('PUT', location, {}, content);
    return { mediaType, digest, size: content.length };
  }

  async #put(
    name: string,
    tag: string | undefined,
    mediaType: string,
    fields: object,
  ): Promise<Descriptor> {
    const content = Buffer.from(
      JSON.stringify({ schemaVersion: 2, mediaType, ...fields }),
    );
    const digest = digestOf(content);
    await this.#call(
      'PUT',
      `/v2/${name}/manifests/${tag ?? digest}`,
      { 'content-type': mediaType },
      content,
    );
    return { mediaType, digest, size: content.length };
  }

  async #call(
    method: string,
    path: string,
    headers: Record<string, string> = {},
    body?: Buffer,
  ): Promise<Response> {
    const { login } = this;
    const url = new URL(path, `http://${this.host}`);
    const response = await fetch(url, {
      method,
      headers: {
        ...headers,
        ...(login && {
          authorization: `Basic ${btoa(`${login.username}:${login.password}`)}`,
        }),
      },
      body: body && new Uint8Array(body),
    });
    if (!response.ok)
      throw new Error(
        `The registry answered ${response.status} to ${url.pathname}: ${await response.text()}`,
      );
    return response;
  }
}
