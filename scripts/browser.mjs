import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];
const ON_MACOS = '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome';

export function findBrowser() {
  const { chromium } = createRequire(import.meta.url)('@playwright/test');
  const onPath = process.env.PATH.split(path.delimiter).flatMap(folder =>
    NAMES.map(name => path.join(folder, name))
  );
  const found = [
    process.env.SLIPWAY_TEST_BROWSER,
    ...onPath,
    ON_MACOS,
    chromium.executablePath()
  ].find(file => file && existsSync(file));
  if (!found) {
    throw new Error(
      'The browser tests need Chromium or Chrome, and none was found. Install one ("apt-get install chromium" or "npx playwright install chromium"), or set SLIPWAY_TEST_BROWSER to its path.'
    );
  }
  return found;
}
