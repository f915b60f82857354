// Checks the manual's links, and the types of its examples. consumers/manual.consumer.ts runs them.

import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';

import ts from 'typescript';
import { expect, test } from 'vitest';

import { examples, matches, pages, read, root } from './support/manual.js';

/** As GitHub makes them from the headings. */
function anchors(page) {
  const seen = new Map();
  return matches(read(page), /^#+ (.*)$/gm).map((heading) => {
    const anchor = heading
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, '')
      .replaceAll(' ', '-');
    seen.set(anchor, (seen.get(anchor) ?? -1) + 1);
    return seen.get(anchor) > 0 ? `${anchor}-${seen.get(anchor)}` : anchor;
  });
}

const isAnchor = (name, page) =>
  read(page).includes(`<a id="${name}">`) || anchors(page).includes(name);

test('every example type-checks', () => {
  const all = [...examples('ts'), ...examples('js')];
  const files = new Map(all.map(({ name, code }) => [join(root, `${name}.ts`), code]));
  const options = {
    module: ts.ModuleKind.NodeNext,
    target: ts.ScriptTarget.ES2023,
    types: ['node'],
    strict: true,
    // The examples are plain JavaScript too, so they have no annotations.
    noImplicitAny: false,
    skipLibCheck: true,
  };
  const host = ts.createCompilerHost(options);
  host.readFile = (path) => files.get(path) ?? ts.sys.readFile(path);
  const program = ts.createProgram([...files.keys()], options, host);
  expect(files.size).toBeGreaterThan(20);
  expect(ts.formatDiagnostics(ts.getPreEmitDiagnostics(program), host)).toBe('');
});

test.each(pages)('the links of %s lead somewhere', (page) => {
  const isBroken = (link) => {
    const [path, anchor] = link.split('#');
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(join(root, target)) || (anchor && !isAnchor(anchor, target));
  };
  const prose = read(page).replace(/^`{3}.*?^`{3}$/gms, '');
  expect(matches(prose, /\]\((?!https?:)([^)]+)\)/g).filter(isBroken)).toEqual([]);
});
