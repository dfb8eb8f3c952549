import { loadConfigSchema } from '@backstage/config-loader';
import { inRepo } from '../paths';
import { inlineRefs, type Schema } from './Schema';

/** The backend's `config.d.ts`, as Backstage compiles it. */
export async function readConfigSchema(): Promise<Schema> {
  const loaded = await loadConfigSchema({
    dependencies: [],
    packagePaths: [inRepo('plugins/throughline-backend/package.json')],
    excludePackageDependencies: true,
  });
  const { schemas } = loaded.serialize() as {
    schemas?: Array<{ value: Schema }>;
  };
  const own = schemas?.find(({ value }) => value.properties?.throughline);
  if (!own) throw new Error('config.d.ts declares no throughline key.');
  return inlineRefs(own.value);
}
