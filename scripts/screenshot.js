// Makes docs/report.png from the report that `npm run demo` leaves behind.
import { fileURLToPath, pathToFileURL } from 'node:url';
import { CHROMIUM, launchChromium } from './browser.js';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
if (!CHROMIUM) {
  console.error('ERROR [INPUT_NOT_FOUND] no Chromium is on the PATH. Install it, or name it in CHROMIUM.');
  process.exit(3);
}
const browser = await launchChromium();
const page = await browser.newPage({ viewport: { width: 1180, height: 1800 }, deviceScaleFactor: 1.5 });
await page.goto(pathToFileURL('artifacts/demo/artifacts/report.html').href);
await page.getByRole('searchbox').fill('utils/merkle-utils');
await page.locator('.file:visible > summary').first().click();
await page.mouse.move(0, 0);
const { y, height } = await page.locator('#files').boundingBox();
await page.screenshot({
  path: 'docs/report.png',
  fullPage: true,
  clip: { x: 0, y: 0, width: 1180, height: y + height + 20 },
});
await browser.close();
