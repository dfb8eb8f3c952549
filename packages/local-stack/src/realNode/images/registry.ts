import { existsSync } from 'node:fs';
import {
  OCI,
  RegistryWriter,
  type ImageContent,
} from '../../registry/RegistryWriter';
import { NODE_DIR, REGISTRY } from '../addresses';

export interface Image {
  /** An image in the registry, whose layers come first. */
  from?: string;
  /** Uncompressed tars. */
  layers?: Buffer[];
  config: NonNullable<ImageContent['config']>;
}

/** Takes `NAME:TAG`, with or without the registry's address. */
export function parseReference(reference: string): {
  name: string;
  tag: string;
} {
  const [name, tag, ...rest] = reference.replace(`${REGISTRY}/`, '').split(':');
  if (!name || !tag || rest.length > 0)
    throw new Error(`"${reference}" is not NAME:TAG, such as shop/api:1.0.`);
  return { name, tag };
}

/** Pushes to the node's registry, and gives the reference to pull. */
export async function push(
  reference: string,
  { from, layers = [], config }: Image,
): Promise<string> {
  // Outside, that port may be anyone's.
  if (!existsSync(NODE_DIR))
    throw new Error(
      'Images can be pushed only within npm run real-node or npm run test:node.',
    );
  const { name, tag } = parseReference(reference);
  const writer = new RegistryWriter(REGISTRY);
  const all = from ? await writer.borrowLayers(name, parseReference(from)) : [];
  for (const tar of layers)
    all.push(await writer.upload(name, `${OCI}.layer.v1.tar`, tar));
  await writer.pushImage(name, tag, {
    layers: all,
    config: { ...config, Env: ['PATH=/bin', ...(config.Env ?? [])] },
  });
  return `${REGISTRY}/${name}:${tag}`;
}
