import { REPO_ROOT } from '@throughline/demo';
import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { chromium } from 'playwright-core';

let folder: string;
/** A stand-in for Playwright's download server. It refuses while it has no archive. */
let server: Server;
let archive: Buffer | undefined;
let downloads: number;

beforeEach(async () => {
  folder = mkdtempSync(join(tmpdir(), 'chromium-test-'));
  archive = undefined;
  downloads = 0;
  server = createServer((request, response) => {
    downloads++;
    if (archive && !request.url?.includes('ffmpeg'))
      response
        .writeHead(200, { 'content-length': archive.length })
        .end(archive);
    else response.writeHead(403).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
});

afterEach(() => {
  server.close();
  rmSync(folder, { recursive: true });
});

function provide(env: NodeJS.ProcessEnv = {}) {
  return promisify(execFile)(
    process.execPath,
    [join(REPO_ROOT, 'scripts/prepareTests.cjs'), 'chromium'],
    {
      env: {
        HOME: process.env.HOME,
        XDG_CACHE_HOME: process.env.XDG_CACHE_HOME,
        PATH: join(folder, 'bin'),
        PLAYWRIGHT_BROWSERS_PATH: join(folder, 'browsers'),
        PLAYWRIGHT_DOWNLOAD_HOST: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
        PLAYWRIGHT_SKIP_VALIDATE_HOST_REQUIREMENTS: '1',
        ...env,
      },
    },
  );
}

function writeProgram(path: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, '#!/bin/sh\n', { mode: 0o755 });
}

/** Laid out as Playwright expects, with a script in Chromium's place. */
function anArchive(): Buffer {
  const cwd = join(folder, 'archive');
  writeProgram(
    join(cwd, chromium.executablePath().split(/\/chromium-\d+\//)[1]),
  );
  const git = (...args: string[]) => execFileSync('git', args, { cwd });
  git('init', '--quiet');
  git('add', '.');
  return git('archive', '--format=zip', git('write-tree').toString().trim());
}

describe("the browser test's Chromium", () => {
  it("is the system's, if there is one", async () => {
    writeProgram(join(folder, 'bin/chromium'));
    expect((await provide()).stdout).toBe('');
    expect(downloads).toBe(0);
  });

  it('is fetched once, if there is none', async () => {
    archive = anArchive();
    expect((await provide()).stdout).toContain('Playwright fetches it now');
    downloads = 0;
    expect((await provide()).stdout).toBe('');
    expect(downloads).toBe(0);
  });

  it('is reported with the cause and the fix, if the download is refused', async () => {
    await expect(provide()).rejects.toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/apt-get install chromium.*code 403/s),
    });
  });

  it('is not fetched to make up for a wrong CHROMIUM_PATH', async () => {
    await expect(provide({ CHROMIUM_PATH: folder })).rejects.toMatchObject({
      stderr: expect.stringContaining('which is not a program'),
    });
    expect(downloads).toBe(0);
  });
});
