// Preload this to run the checkout's TypeScript. It is Backstage's own transform, with Node's compile cache for a faster start.
const { enableCompileCache, flushCompileCache } = require('node:module');
const { join } = require('node:path');
const { CACHE_DIR } = require('./cache.cjs');

// Node checks each entry against the source and its own version. Node 20 has no such cache.
if (enableCompileCache) {
  enableCompileCache(join(CACHE_DIR, 'v8'));
  // Node writes it on exit, which a killed server never reaches. Timers wait for the entry file's imports.
  for (const ms of [2_000, 20_000]) setTimeout(flushCompileCache, ms).unref();
}

require('@backstage/cli/config/nodeTransform.cjs');
