import { pathToFileURL } from 'node:url';
import { afterAll } from 'vitest';
import { CHROMIUM, launchChromium } from '../../scripts/browser.js';
import { MAIN } from './folder.js';
import { testWith } from './tools.js';

export const PAGE = 'artifacts/report.html';
export const inBrowser = testWith('Chromium', CHROMIUM);

/** Runs a command that the page gives, as a shell reads it. */
export const paste = (folder, command) =>
  folder.spawn('sh', ['-c', `ruleseal() { "$NODE" "$MAIN" "$@"; }\n${command}`], { NODE: process.execPath, MAIN });

/** Gives the function that opens a folder's report, in a browser that lasts as long as the test file. */
export function pageOpener() {
  let browser: ReturnType<typeof launchChromium> | undefined;
  afterAll(async () => (await browser)?.close());
  return async (folder, options = {}) => {
    browser ??= launchChromium();
    const page = await (await browser).newPage(options);
    const url = pathToFileURL(folder.path(PAGE)).href;
    const faults = [];
    page.on('console', (message) => faults.push(message.text()));
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('request', (request) => request.url() !== url && faults.push(request.url()));
    await page.goto(url);
    const visible = (selector, key) =>
      page.locator(`${selector}:visible`).evaluateAll((rows, name) => rows.map(({ dataset }) => dataset[name]), key);
    return { page, faults, shown: () => visible('.rule', 'rule'), shownFiles: () => visible('.file', 'file') };
  };
}
