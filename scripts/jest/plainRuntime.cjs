const BackstageRuntime = require('@backstage/cli-module-test-jest/config/jestCachingModuleLoader');
const { createRequire } = require('node:module');
const { isPlain } = require('./isPlain.cjs');

const plain = new Map();

/** Spares each test file the work on its dependencies that an earlier file of the same worker has done. */
module.exports = class extends BackstageRuntime {
  // Jest would hash each of thousands of such files, and write an unchanged copy to its cache for each project.
  transformFile(file, options) {
    if (/\/node_modules\/.*\.c?js$/.test(file)) {
      const source = this.readFile(file);
      if (!plain.has(file)) plain.set(file, isPlain(source));
      if (plain.get(file)) return source;
    }
    return super.transformFile(file, options);
  }

  // The demo sets up every end-to-end test with this client of a thousand files, and no test replaces it.
  requireModuleOrMock(from, name) {
    return name === '@kubernetes/client-node' &&
      /\/packages\/demo\/src\//.test(from)
      ? createRequire(from)(name)
      : super.requireModuleOrMock(from, name);
  }
};
