import {
  findExecutable,
  isExecutable,
  startProcess,
} from '@throughline/local-stack';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { chromium } from 'playwright-core';

const PROGRAMS = ['chromium', 'chromium-browser', 'google-chrome'];
const MISSING = `The browser test needs Chromium, and none of ${PROGRAMS.join(', ')} is on PATH.`;
const FIX =
  'Install it (on Debian: apt-get install chromium), or set CHROMIUM_PATH to its executable.';

/** The executable that CHROMIUM_PATH names, else the system's, else the one that Playwright has fetched. */
export function findChromium(): string {
  const found = lookForChromium();
  if (!found) throw new Error(`${MISSING} ${FIX}`);
  return found;
}

/** Has Playwright fetch Chromium, if there is none. */
export async function provideChromium(options: {
  onProgress(message: string): void;
}): Promise<void> {
  if (lookForChromium()) return;
  options.onProgress(
    `${MISSING} Playwright fetches it now (once). If this machine cannot download it: ${FIX}`,
  );
  const output = await runPlaywrightInstall();
  // Not by the exit code: Playwright also fetches FFmpeg, which no test needs.
  if (lookForChromium()) return;
  const cause = output.split('\n').find(line => line.includes('Error:'));
  throw new Error(
    `Playwright could not fetch Chromium, so the browser test will fail. ${FIX}\n${cause ?? output}`,
  );
}

function lookForChromium(): string | undefined {
  const { CHROMIUM_PATH } = process.env;
  if (CHROMIUM_PATH && !isExecutable(CHROMIUM_PATH))
    throw new Error(
      `CHROMIUM_PATH is ${CHROMIUM_PATH}, which is not a program. Point it at Chromium's executable, or unset it.`,
    );
  return [
    CHROMIUM_PATH,
    ...PROGRAMS.map(name => findExecutable(name)),
    chromium.executablePath(),
  ].find(path => path && isExecutable(path));
}

/** Gives what it printed. */
async function runPlaywrightInstall(): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), 'throughline-chromium-'));
  const logFile = join(folder, 'install.log');
  try {
    const { exited } = await startProcess({
      name: "Playwright's installer",
      command: process.execPath,
      args: [
        join(
          dirname(require.resolve('playwright-core/package.json')),
          'cli.js',
        ),
        'install',
        'chromium',
        '--no-shell',
        '--no-progress',
        // The folder is shared with the user's other projects.
        '--no-remove',
      ],
      // It tries five times, and by default bears 30 s of silence each time.
      env: { PLAYWRIGHT_DOWNLOAD_CONNECTION_TIMEOUT: '5000', ...process.env },
      logFile,
    });
    await exited;
    return await readFile(logFile, 'utf8');
  } finally {
    await rm(folder, { recursive: true });
  }
}
