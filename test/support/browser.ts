import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { afterAll, beforeAll, describe } from '@jest/globals';
import type { Browser, BrowserContextOptions, Page } from 'playwright-core';

const executablePath = ['chromium', 'chromium-browser', 'google-chrome']
  .flatMap((name) => (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, name)))
  .find((path) => existsSync(path));

/** Tests that need Chromium. They are skipped, visibly, where there is none on PATH. */
export const describeInBrowser = executablePath ? describe : describe.skip;

/** Call it inside `describeInBrowser`: one browser for the block, and a function that gives a blank page in it. */
export function useBrowser() {
  let browser: Browser;
  const pages = new Map<string, Page>();
  beforeAll(async () => {
    const { chromium } = await import('playwright-core');
    // Only loopback resolves, so a page under test cannot reach the internet.
    const args = [
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1',
      '--no-proxy-server',
      '--disable-gpu',
    ];
    browser = await chromium.launch({ executablePath, args });
  });
  afterAll(() => browser?.close());

  // A new page costs a second or more, so one is kept for each set of options.
  return async (options: BrowserContextOptions = {}) => {
    const page = pages.get(JSON.stringify(options)) ?? (await browser.newPage(options));
    pages.set(JSON.stringify(options), page);
    page.removeAllListeners('console').removeAllListeners('pageerror');
    page.removeAllListeners('request').removeAllListeners('requestfinished');
    await page.goto('about:blank');
    return page;
  };
}
