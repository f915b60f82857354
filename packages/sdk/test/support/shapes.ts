import fc from 'fast-check';

export const SUITES = ['BLS12-381-SHA-256', 'BLS12-381-SHAKE-256'] as const;

export const text = (value: string) => new TextEncoder().encode(value);

/** The Map that `verifyProof` takes. */
export const pick = (messages, positions) => new Map(positions.map((at) => [at, messages[at]]));

const bytes = fc.uint8Array({ maxLength: 200, size: 'max' });

/** Runs `check` on the same `runs` random shapes each time. `disclose` comes in any order. */
export function forShapes(runs, minMessages, check) {
  const shape = fc
    .array(bytes, { minLength: minMessages, maxLength: 12, size: 'max' })
    .chain((messages) =>
      fc.record({
        messages: fc.constant(messages),
        header: bytes,
        presentationHeader: bytes,
        disclose: fc.shuffledSubarray([...messages.keys()]),
      }),
    );
  return fc.assert(fc.asyncProperty(shape, check), { seed: 1, numRuns: runs, endOnFailure: true });
}
