const backstageConfig = require('@backstage/cli/config/eslint-factory');
const { join } = require('node:path');

const plugins = (...names) => names.map(name => `backstage-plugin-${name}`);
const LIBRARIES = plugins('common', 'spec', 'manifests');
const MODULES = plugins('backend', 'catalog-module', 'scaffolder-actions');

/**
 * Which of our packages each one may import. Nothing here leads back up, and nothing public leads to something private.
 * The floors within a package are in importRules.cjs.
 */
const MAY_IMPORT = {
  'backstage-plugin-common': [],
  'backstage-plugin-spec': plugins('common'),
  'backstage-plugin-manifests': plugins('common', 'spec'),
  'backstage-plugin-node': LIBRARIES,
  'backstage-plugin': plugins('common'),
  'backstage-plugin-backend': [...LIBRARIES, ...plugins('node')],
  'backstage-plugin-catalog-module': LIBRARIES,
  'backstage-plugin-scaffolder-actions': [...LIBRARIES, ...plugins('node')],
  cli: LIBRARIES,
  app: ['backstage-plugin'],
  backend: [...plugins('common'), ...MODULES],
  'local-stack': [],
  demo: [...plugins('common'), 'local-stack'],
  tools: [...LIBRARIES, ...MODULES, 'cli', 'local-stack'],
  'end-to-end': ['*'],
};

/** A regular expression runs on the event loop that serves every app, so none may take more than linear time. */
const LINEAR_REGEXPS = {
  'regexp/no-super-linear-backtracking': ['error', { report: 'potential' }],
  'regexp/no-super-linear-move': [
    'error',
    { report: 'potential', ignorePartial: false },
  ],
};

const NO_BUILT_REGEXPS = {
  selector: ':matches(NewExpression, CallExpression)[callee.name="RegExp"]',
  message:
    'Lint cannot tell how slow an expression is that is built at run time. Write a literal, or use matchesPattern.',
};

const NO_DRIVER_NAMES = {
  selector: [
    'BinaryExpression[right.type="Literal"]:matches([left.name="driver"], [left.property.name="driver"], [left.expression.property.name="driver"], [left.object.name="driver"][left.property.name="name"], [left.object.property.name="driver"][left.property.name="name"])',
    'SwitchStatement:matches([discriminant.name="driver"], [discriminant.property.name="driver"])',
  ].join(', '),
  message:
    "A module may add a driver, so its name says nothing. Ask the stage's traits.",
};

const NO_LOOSE_PROPERTIES = {
  selector:
    'ExpressionStatement > CallExpression[callee.object.name="fc"][callee.property.name="assert"]',
  message: 'It gives a promise. Await or return it, or the test cannot fail.',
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

/** Backstage's rules for the package in `dir`, the direction of imports, and linear regular expressions. */
module.exports = (dir, rules = {}) => {
  const name = require(join(dir, 'package.json')).name.replace(
    '@throughline/',
    '',
  );
  const allowed = MAY_IMPORT[name];
  if (!allowed) throw new Error(`Add ${name} to MAY_IMPORT in ${__filename}.`);
  return backstageConfig(dir, {
    plugins: ['regexp'],
    restrictedSrcSyntax: [NO_BUILT_REGEXPS, NO_DRIVER_NAMES],
    restrictedTestSyntax: [NO_LOOSE_PROPERTIES],
    rules: { ...onlyFrom(allowed), ...LINEAR_REGEXPS, ...rules },
    overrides: [
      {
        files: ['**/*.test.*', '**/__testUtils__/**'],
        rules: onlyFrom([...new Set([...allowed, 'local-stack'])]),
      },
    ],
  });
};
