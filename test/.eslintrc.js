module.exports = require('../scripts/eslintConfig.cjs')(__dirname, {
  'jest/expect-expect': ['warn', { assertFunctionNames: ['expect*'] }],
  '@backstage/no-forbidden-package-imports': 'off',
});
