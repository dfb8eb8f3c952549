const backstageConfig = require('@backstage/cli/config/eslint-factory');
const { join } = require('node:path');

const plugins = (...names) => names.map(name => `backstage-plugin-${name}`);
const LIBRARIES = plugins('common', 'spec');
const MODULES = plugins('backend', 'catalog-module', 'scaffolder-actions');

/** Which of our packages each one may import. Nothing here leads back up, and nothing public leads to something private. */
const MAY_IMPORT = {
  'backstage-plugin-common': [],
  'backstage-plugin-spec': plugins('common'),
  'backstage-plugin-node': LIBRARIES,
  'backstage-plugin': plugins('common'),
  'backstage-plugin-backend': [...LIBRARIES, ...plugins('node')],
  'backstage-plugin-catalog-module': LIBRARIES,
  'backstage-plugin-scaffolder-actions': LIBRARIES,
  cli: LIBRARIES,
  app: ['backstage-plugin'],
  backend: [...plugins('common'), ...MODULES],
  'local-stack': [],
  demo: [...plugins('common'), 'local-stack'],
  tools: [...LIBRARIES, ...MODULES, 'cli', 'local-stack'],
  'end-to-end': ['*'],
};

const onlyFrom = allowed => ({
  '@typescript-eslint/no-restricted-imports': [
    'error',
    {
      patterns: [
        {
          group: [
            '@throughline/*',
            ...allowed.map(name => `!@throughline/${name}`),
          ],
          message:
            'That is against the direction of imports in scripts/eslintConfig.cjs.',
        },
      ],
    },
  ],
});

/** Backstage's rules for the package in `dir`, and the direction of imports. */
module.exports = (dir, rules = {}) => {
  const name = require(join(dir, 'package.json')).name.replace(
    '@throughline/',
    '',
  );
  const allowed = MAY_IMPORT[name];
  if (!allowed) throw new Error(`Add ${name} to MAY_IMPORT in ${__filename}.`);
  return backstageConfig(dir, {
    rules: { ...onlyFrom(allowed), ...rules },
    overrides: [
      {
        files: ['**/*.test.*', '**/__testUtils__/**'],
        rules: onlyFrom([...new Set([...allowed, 'local-stack'])]),
      },
    ],
  });
};
