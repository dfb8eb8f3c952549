module.exports = require('../../scripts/eslintConfig.cjs')(__dirname, {
  // What is described here is not exported: it would become part of the contract.
  '@backstage/no-forbidden-package-imports': 'off',
});
