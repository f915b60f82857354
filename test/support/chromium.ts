import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

import { chromium, type Browser } from 'playwright-core';

import { missing } from './missing.js';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];

/** The path of a Chromium. Use with `describe.skipIf(!path)`. */
export function findChromium(): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const onPath = NAMES.flatMap((name) => folders.map((folder) => join(folder, name)));
  const chosen = process.env.QUORATE_CHROMIUM;
  const found = (chosen ? [chosen] : onPath).find((path) => existsSync(path));
  return found ?? missing('browser tests need Chromium; put it on PATH or set QUORATE_CHROMIUM');
}

export function launchChromium(executablePath: string | undefined): Promise<Browser> {
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}
