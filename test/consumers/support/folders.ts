import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

const base = process.env.QUORATE_CONSUMERS;
if (!base) throw new Error('Run these tests with `npm run test:consumers`.');

export const SAMPLES = resolve(import.meta.dirname, '../apps');

export const readJson = (path: string) => JSON.parse(readFileSync(path, 'utf8'));
export const { version } = readJson(resolve(import.meta.dirname, '../../../package.json'));

/** All lie outside the checkout, where nothing of it can be resolved. */
export const folders = {
  base,
  /** The sample apps, with their tools and the SDK's tarball. */
  apps: join(base, 'apps'),
  /** The three tarballs and nothing else. */
  tarballs: join(base, 'tarballs'),
  /** The root package, which a git install gives, and nothing else. */
  root: join(base, 'root'),
  /** All that is on a consumer's PATH. */
  bin: join(base, 'bin'),
};

export const tarball = (name: string) => join(base, `${name}-${version}.tgz`);

/** Every module that an installed package exports, as its specifier. */
export function entriesOf(folder: string, name: string): string[] {
  const { exports } = readJson(join(folder, 'node_modules', name, 'package.json'));
  return Object.keys(exports)
    .filter((subpath) => typeof exports[subpath] === 'object')
    .map((subpath) => name + subpath.slice(1));
}

/** Copies a folder of samples, and changes the Quorate specifiers in them. */
export function copySamples(from: string, to: string, rename = (specifier: string) => specifier) {
  cpSync(from, to, { recursive: true });
  for (const name of readdirSync(from)) {
    const text = readFileSync(join(from, name), 'utf8');
    writeFileSync(join(to, name), text.replace(/(?<=')@quorate\/[^']+/g, rename));
  }
}

/** `@quorate/sdk/bbs` is `quorate/bbs` there, and `@quorate/swap/evm` is `quorate/swap/evm`. */
export const inRootPackage = (specifier: string) =>
  specifier.replace(/^@quorate(\/sdk)?/, 'quorate');
