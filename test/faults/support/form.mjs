// The size of this run, and its choices. The seed fixes those, but not keys or the order of events.

import { createHash } from 'node:crypto';

export const isShort = process.env.FAULTS_FORM === 'short';

/** Each `name` has its own sequence, so that a test chooses the same when it runs alone. */
export function seeded(name) {
  let drawn = 0;
  const bytes = (outputLength) =>
    createHash('shake256', { outputLength })
      .update(`${process.env.FAULTS_SEED ?? 0} ${name} ${drawn++}`)
      .digest();
  const below = (limit) => bytes(4).readUInt32BE() % limit;
  return { bytes, below, pick: (list) => list[below(list.length)] };
}

export const times = (count, make) => Array.from({ length: count }, (_, k) => make(k));
