import { chromium, type Page } from 'playwright-core';
import { findChromium } from './chromium';

const WAIT_MS = 60_000;

export interface OpenBrowser {
  page: Page;
  /** Every console error and uncaught exception since this was last emptied. */
  errors: string[];
  close(): Promise<void>;
}

/** Starts Chromium, headless, with one empty page. */
export async function openBrowser(): Promise<OpenBrowser> {
  const browser = await chromium.launch({
    executablePath: findChromium(),
    args: ['--disable-gpu', '--disable-quic'],
  });
  const page = await browser.newPage({
    viewport: { width: 1280, height: 900 },
    permissions: ['clipboard-read', 'clipboard-write'],
  });
  page.setDefaultTimeout(WAIT_MS);

  const errors: string[] = [];
  page.on('pageerror', error => errors.push(error.stack ?? error.message));
  page.on('console', message => {
    if (message.type() === 'error')
      errors.push(`${message.text()} (${message.location().url})`);
  });
  return { page, errors, close: () => browser.close() };
}
