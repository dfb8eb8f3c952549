import type { OciClient } from '@throughline/backstage-plugin-manifests';
import { z } from 'zod';

const SOURCE = 'org.opencontainers.image.source';
const REVISION = 'org.opencontainers.image.revision';
const CONFIG_BYTES = 2 ** 20;
const LONGEST = 1024;

const config = z.object({
  config: z.object({ Labels: z.record(z.string(), z.string()) }),
});

/** What an image says of where it was built from. Whoever built it, or its base, wrote that. */
export interface Provenance {
  source?: string;
  revision?: string;
}

/** From the index's annotations, the manifest's, or else the config's labels. Both values come from one of those. */
export async function readProvenance(
  client: OciClient,
  address: string,
  digest: string,
): Promise<Provenance> {
  const found: Provenance[] = [];
  const isWhole = (pairs: Record<string, string> = {}) => {
    const [source, revision] = [SOURCE, REVISION].map(key =>
      pairs[key]?.length <= LONGEST ? pairs[key] : undefined,
    );
    if (source && revision) found.unshift({ source, revision });
    else if (source) found.push({ source });
    return Boolean(source && revision);
  };

  let manifest = await client.manifest(address, digest);
  if (isWhole(manifest.annotations)) return found[0];
  // Attestations are listed as a platform of their own.
  const image = manifest.manifests.find(one => one.platform?.os !== 'unknown');
  if (image) {
    manifest = await client.manifest(address, image.digest);
    if (isWhole(manifest.annotations)) return found[0];
  }
  if (manifest.config && manifest.config.size <= CONFIG_BYTES)
    isWhole(
      labelsIn(await client.blob(address, manifest.config, CONFIG_BYTES)),
    );
  return found[0] ?? {};
}

function labelsIn(blob: Buffer): Record<string, string> | undefined {
  try {
    return config.parse(JSON.parse(blob.toString())).config.Labels;
  } catch {
    // An image need have no labels, and an artifact's config may be anything.
    return undefined;
  }
}
