import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, join } from 'node:path';

import type { Browser } from 'playwright-core';

import { missing } from './missing.js';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];

/** The program that `variable` names, or else the first of `names` on PATH. */
export function findBrowser(title: string, names: string[], variable: string): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const onPath = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  const chosen = process.env[variable];
  const found = (chosen ? [chosen] : onPath).find((path) => existsSync(path));
  return found ?? missing(`browser tests need ${title}; put it on PATH or set ${variable}`);
}

/**
 * The path of a Chromium. Use with `describe.skipIf(!path)`. The headless shell takes half the
 * processor time, but loads no extensions.
 */
export function findChromium({ extensions = false } = {}): string | undefined {
  const names = extensions ? NAMES : ['chromium-headless-shell', ...NAMES];
  return findBrowser('Chromium', names, 'QUORATE_CHROMIUM');
}

export async function launchChromium(executablePath: string | undefined): Promise<Browser> {
  // Loaded late, since that takes a second. An import would fail in benchmarks, whose loader has closed.
  const { chromium } = createRequire(import.meta.url)('playwright-core');
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}
