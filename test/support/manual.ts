// The manual's pages, and the examples in them.

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));

const inDocs = readdirSync(join(root, 'docs'), { recursive: true }).map((name) => `docs/${name}`);
const atTop = ['README.md', 'CHANGELOG.md', 'CONTRIBUTING.md'];
export const pages = [...atTop, ...inDocs].filter((page) => page.endsWith('.md'));

export const read = (page: string) => readFileSync(join(root, page), 'utf8');

/** The first group of each match. */
export const matches = (text: string, pattern: RegExp) =>
  [...text.matchAll(pattern)].map(([, found]) => found);

/** A `ts` block is a whole program for Node, and a `js` block is a part of a web page. */
export function examples(language: 'ts' | 'js') {
  const block = new RegExp(`^\`{3}${language}\\n(.*?)^\`{3}$`, 'gms');
  // The reference's blocks are declarations.
  const written = pages.filter((page) => !page.startsWith('docs/api/'));
  return written.flatMap((page) =>
    matches(read(page), block).map((code, k) => ({
      name: `${page.replaceAll('/', '-')}-${language}-${k + 1}`,
      code,
    })),
  );
}
