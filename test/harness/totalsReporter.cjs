/** Prints the totals on a line of their own, and keeps the servers' logs only if a test failed. */
module.exports = class TotalsReporter {
  onRunComplete(_contexts, results) {
    const failed = results.numFailedTests + results.numRuntimeErrorTestSuites;
    const directory = process.env.THROUGHLINE_TEST_DIR;
    if (directory && failed > 0)
      process.stdout.write(`The servers' logs are in ${directory}\n`);
    // For stopControlPlane.cjs, which runs after the reporters.
    globalThis.throughlineTestsPassed = failed === 0;
    process.stdout.write(
      `${results.numPassedTests} passed, ${failed} failed\n`,
    );
  }
};
