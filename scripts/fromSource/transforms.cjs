// Keeps what swc makes of each file. Load it before Backstage's transform, which takes this function as it loads.
const swc = require('@swc/core');
const { entry } = require('./cache.cjs');

const { transformSync } = swc;

/** Slow to load, and most runs never use them. These are loaded at their first use. */
const lazy = ['@kubernetes/client-node', '@throughline/backstage-plugin-spec'];

swc.transformSync = (source, given) => {
  if (!given?.filename) return transformSync(source, given);
  const options = { ...given, module: { ...given.module, lazy } };
  const kept = entry(options.filename, [swc.version, options, source]);
  let output = kept.read();
  if (!output) {
    output = transformSync(source, options);
    kept.write(output);
  }
  return output;
};
