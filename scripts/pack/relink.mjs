// Points a folder's imports of a name at a file instead.

import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';

/** In the files under `folder` that match `pattern`. `targets` maps specifiers to absolute paths. */
export async function relink(folder, pattern, targets) {
  const { default: ts } = await import('typescript');
  const names = readdirSync(folder, { recursive: true }).filter((name) => pattern.test(name));
  for (const file of names.map((name) => join(folder, name))) {
    let text = readFileSync(file, 'utf8');
    if (!Object.keys(targets).some((specifier) => text.includes(specifier))) continue;
    // From the last to the first, so that the positions stay true.
    for (const { fileName, pos } of ts.preProcessFile(text).importedFiles.toReversed()) {
      if (!Object.hasOwn(targets, fileName)) continue;
      const path = relative(dirname(file), targets[fileName]).replace(/^(?!\.\.\/)/, './');
      text = text.slice(0, pos) + text.slice(pos).replace(fileName, path);
    }
    writeFileSync(file, text);
  }
}
