import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe } from '@jest/globals';
import type { Browser, BrowserContextOptions } from 'playwright-core';

const executablePath = ['chromium', 'chromium-browser', 'google-chrome']
  .flatMap((name) => (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, name)))
  .find((path) => existsSync(path));

/** Tests that need Chromium. They are skipped, visibly, where there is none on PATH. */
export const describeInBrowser = executablePath ? describe : describe.skip;

/** Call it inside `describeInBrowser`: one browser for the block, and a function that opens a fresh page in it. */
export function useBrowser() {
  let browser: Browser;
  beforeAll(async () => {
    const { chromium } = await import('playwright-core');
    // Only loopback resolves, so a page under test cannot reach the internet.
    const args = ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1'];
    browser = await chromium.launch({ executablePath, args });
  });
  afterEach(() => Promise.all(browser.contexts().map((context) => context.close())));
  afterAll(() => browser?.close());
  return (options?: BrowserContextOptions) => browser.newPage(options);
}
