import { existsSync } from 'node:fs';
import { resolve } from 'node:path';

import { missing } from './missing.js';

/** The folder of one set of public test vectors. Use with `describe.skipIf(!folder)`. */
export function vectors(set: string): string | undefined {
  const besideCheckout = resolve(import.meta.dirname, '../../../shared/vectors');
  const folder = resolve(process.env.QUORATE_VECTORS ?? besideCheckout, set);
  if (existsSync(folder)) return folder;
  return missing(`the \`${set}\` test vectors are missing; set QUORATE_VECTORS`);
}
