const { spawn } = require('node:child_process');
const { globSync } = require('node:fs');

module.exports = async () => {
  await Promise.all(
    (globalThis.throughlineTestServers ?? []).map(server => server.stop()),
  );

  // The logs stay. What tests installed takes gigabytes, and nobody needs to wait until it is gone.
  const cwd = process.env.THROUGHLINE_TEST_DIR;
  const installed = cwd ? globSync('{*,*/*}/node_modules', { cwd }) : [];
  if (installed.length > 0)
    spawn('rm', ['-rf', '--', ...installed], {
      cwd,
      detached: true,
      stdio: 'ignore',
    }).unref();
};
