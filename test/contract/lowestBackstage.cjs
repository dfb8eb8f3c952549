/**
 * A Yarn plugin that takes the lowest version of each range of Backstage's. That gives the app its own release's packages,
 * as the lock file of a real one would. Left to float, they mix with the next release's, and the app does not start.
 */
module.exports = {
  name: 'lowest-backstage',
  factory: fromYarn => ({
    hooks: {
      reduceDependency: dependency =>
        dependency.scope === 'backstage'
          ? fromYarn('@yarnpkg/core').structUtils.makeDescriptor(
              dependency,
              dependency.range.replace(/^(npm:)?\^/, 'npm:'),
            )
          : dependency,
    },
  }),
};
