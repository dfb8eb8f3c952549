const { spawn } = require('node:child_process');
const { globSync } = require('node:fs');

module.exports = async () => {
  await Promise.all(
    (globalThis.throughlineTestServers ?? []).map(server => server.stop()),
  );

  const cwd = process.env.THROUGHLINE_TEST_DIR;
  if (!cwd) return;
  // After a failure the logs stay. What tests installed takes gigabytes, and nobody needs to wait until it is gone.
  const unwanted = globalThis.throughlineTestsPassed
    ? [cwd]
    : globSync('{*,*/*}/node_modules', { cwd });
  if (unwanted.length > 0)
    spawn('rm', ['-rf', '--', ...unwanted], {
      cwd,
      detached: true,
      stdio: 'ignore',
    }).unref();
};
