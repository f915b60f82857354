// The field arithmetic of the shipped binaries, reached through blst's own entry points.

import { readFileSync } from 'node:fs';

import { bls12_381 } from '@noble/curves/bls12-381.js';
import { bytesToNumberLE, concatBytes, numberToBytesLE } from '@noble/curves/utils.js';
import binaryen from 'binaryen';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';

import { credentials } from '../src/wasm/credentials.js';

const { Fp, Fp2, Fr } = bls12_381.fields;
const instance = await credentials.instantiate();
const read = (path: string) => readFileSync(new URL(path, import.meta.url));

function probePair(routine: string, a: bigint[], b: bigint[] = []): bigint[] {
  const encode = ([low = 0n, high = 0n]: bigint[]) =>
    concatBytes(numberToBytesLE(low, 48), numberToBytesLE(high, 48));
  const result = instance.call('probeField', routine, encode(a), encode(b));
  return [result.subarray(0, 48), result.subarray(48)].map(bytesToNumberLE);
}

const probe = (routine: string, a: bigint, b = 0n) => probePair(routine, [a], [b])[0] as bigint;

/** The integers whose 30-bit limbs are largest once centred, positive and negative. */
function heaviest(bits: bigint): bigint[] {
  const units = (2n ** ((bits / 30n) * 30n) - 1n) / (2n ** 30n - 1n);
  return [units * (2n ** 29n - 1n), units * 2n ** 29n];
}

/** Integers of `bits` bits that fill limbs and words, or make a carry run from end to end. */
function extremes(bits: bigint): bigint[] {
  const ones = 2n ** bits - 1n;
  const edges = [30n, 60n, 64n, 128n, 192n, 240n, 252n, 254n, 320n, 360n, 380n];
  const runs = edges.filter((edge) => edge < bits).map((edge) => 2n ** edge);
  return [0n, 1n, 2n, ones, ones / 3n, ...runs.flatMap((run) => [run - 1n, run, ones + 1n - run])];
}

/** The worst cases among the elements of a field. */
function worst(modulus: bigint, bits: bigint): bigint[] {
  const below = [...extremes(bits), ...heaviest(bits), modulus / 2n].filter(
    (value) => value < modulus,
  );
  const topLimb = (bits / 30n) * 30n;
  const fullLimbs = ((modulus >> topLimb) << topLimb) - 1n;
  return [fullLimbs, ...below, ...below.map((value) => modulus - 1n - value)];
}

const uniform = (bound: bigint) =>
  fc.noBias(fc.bigInt({ min: 0n, max: bound - 1n })) as fc.Arbitrary<bigint>;

/** Runs `check` on every pair of the given operands, and on random pairs below the bounds. */
function forPairs(
  [left, leftBound]: [bigint[], bigint],
  [right, rightBound]: [bigint[], bigint],
  check: (a: bigint, b: bigint) => void,
) {
  for (const a of left) for (const b of right) check(a, b);
  fc.assert(fc.property(uniform(leftBound), uniform(rightBound), check), { seed: 1, numRuns: 500 });
}

describe.each([
  { name: 'fp', field: Fp, bits: 384n },
  { name: 'fr', field: Fr, bits: 256n },
])('$name', ({ name, field, bits }) => {
  const modulus = field.ORDER;
  const radix = 2n ** bits;
  const overRadix = field.inv(radix % modulus);
  const elements: [bigint[], bigint] = [worst(modulus, bits), modulus];
  const run = (routine: string, a: bigint, b?: bigint) => probe(`${name}-${routine}`, a, b);

  test('agrees with BigInt', () => {
    forPairs(elements, elements, (a, b) => {
      expect([run('add', a, b), run('sub', a, b), run('mul', a, b), run('square', a)]).toEqual([
        field.add(a, b),
        field.sub(a, b),
        field.create(a * b * overRadix),
        field.create(a * a * overRadix),
      ]);
    });
  });

  test('takes one unreduced operand, as when blst decodes or reduces bytes', () => {
    forPairs(elements, [[...extremes(bits), modulus], radix], (a, b) => {
      const product = field.create(a * b * overRadix);
      const sum = a + b < modulus ? a + b : a + b - modulus;
      expect([run('mul', a, b), run('mul', b, a), run('add', a, b)]).toEqual([
        product,
        product,
        sum,
      ]);
    });
  });

  test('loses no carry in the product of two unreduced operands', () => {
    const a = radix - 1n;
    const q = (radix - ((((radix * overRadix - 1n) / modulus) * a * a) % radix)) % radix;
    expect(run('mul', a, a) * radix).toBe(a * a - q * modulus);
  });

  test('inverts as BigInt does', () => {
    const check = (a: bigint) => {
      expect(run('invert', a)).toBe(a && field.div(field.create(radix * radix), a));
    };
    elements[0].forEach(check);
    fc.assert(fc.property(uniform(modulus), check), { seed: 1, numRuns: 200 });
  });
});

const overRadix = Fp.inv(2n ** 384n % Fp.ORDER);
const coordinate = fc.oneof(fc.constantFrom(...worst(Fp.ORDER, 384n)), uniform(Fp.ORDER));

test('the small routines and roots of fp agree with BigInt', () => {
  const check = (a: bigint) => {
    const square = Fp.create(a * a * overRadix);
    expect(probe('fp-keep', a)).toBe(a);
    expect(probe('fp-negate', a)).toBe(Fp.neg(a));
    expect(probe('fp-triple', a)).toBe(Fp.mul(a, 3n));
    expect(probe('fp-times-8', a)).toBe(Fp.mul(a, 8n));
    expect([a, Fp.neg(a)]).toContain(probe('fp-root', square));
  };
  worst(Fp.ORDER, 384n).forEach(check);
  fc.assert(fc.property(coordinate, check), { seed: 1, numRuns: 200 });
});

test('scalars leave Montgomery form', () => {
  const factor = Fr.inv(2n ** 256n % Fr.ORDER);
  for (const a of [...worst(Fr.ORDER, 256n), ...extremes(256n), Fr.ORDER]) {
    expect(probe('fr-leave', a)).toBe(Fr.create(a * factor));
  }
});

test('fp2 agrees with noble', () => {
  const element = fc.tuple(coordinate, coordinate);
  const product = (a: [bigint, bigint], b: [bigint, bigint]) => {
    const { c0, c1 } = Fp2.mul(Fp2.mul(Fp2.fromBigTuple(a), Fp2.fromBigTuple(b)), overRadix);
    return [c0, c1];
  };
  const agrees = fc.property(element, element, (a, b) => {
    expect(probePair('fp2-mul', a, b)).toEqual(product(a, b));
    expect(probePair('fp2-square', a)).toEqual(product(a, a));
  });
  const ends = [0n, Fp.ORDER - 1n, ...heaviest(384n)];
  const corners = ends.flatMap((c0) => ends.map((c1): [bigint, bigint] => [c0, c1]));
  const examples = corners.flatMap((a) => corners.map((b): [typeof a, typeof b] => [a, b]));
  fc.assert(agrees, { seed: 1, numRuns: 3000, examples });
});

test('the probe refuses an unknown routine and a short operand', () => {
  const operand = new Uint8Array(96);
  expect(() => instance.call('probeField', 'fp-halve', operand, operand)).toThrow(/field routine/);
  expect(() => instance.call('probeField', 'fp-add', operand, operand.subarray(1))).toThrow(/96/);
});

describe.each([
  ['credentials', '../src/generated/credentials.wasm'],
  ['issuer', '../../issuer/src/generated/issuer.wasm'],
])('%s.wasm', (_, path) => {
  const header = read('../../../crates/curve/weak.h').toString();
  const routines = [...header.matchAll(/^#pragma weak (\w+)/gm)].map((match) => match[1] as string);

  // The linker exports what Rust defines and nothing from C, so a name here is the kernel's.
  test('links the kernel for every routine in weak.h', () => {
    const exported = WebAssembly.Module.exports(new WebAssembly.Module(read(path)));
    expect(routines).toContain('mul_mont_384');
    expect(exported.map(({ name }) => name)).toEqual(expect.arrayContaining(routines));
  });

  test('has no branch or select in the kernel, but for loops over a public count', () => {
    const module = binaryen.readBinary(read(path));
    const text = (name: string): string => {
      const body = binaryen.emitText(binaryen.getFunctionInfo(module.getFunction(name)).body);
      const callees = [...body.matchAll(/\(call \$(\S+)/g)].map((match) => match[1] as string);
      return [body, ...callees.map(text)].join('\n');
    };
    const using = (instructions: RegExp) =>
      routines.filter((routine) =>
        instructions.test(text(binaryen.getExportInfo(module.getExport(routine)).value)),
      );
    expect(using(/\((select|br_table)\b/)).toEqual([]);
    expect(using(/\((if|br_if)\b/)).toEqual([
      'lshift_mod_384',
      'sqr_n_mul_mont_383',
      'ct_inverse_mod_384',
      'ct_inverse_mod_256',
    ]);
    // An inversion may branch only to repeat a loop.
    const inversion = text(binaryen.getExportInfo(module.getExport('ct_inverse_mod_384')).value);
    expect(inversion.match(/\((if|br_if)\b/g)).toHaveLength(inversion.split('(loop').length - 1);
    module.dispose();
  });

  test('has no branch or select in its products on limbs', () => {
    const module = binaryen.readBinary(read(path));
    const bodies = Array.from({ length: module.getNumFunctions() }, (_, index) => {
      const { body } = binaryen.getFunctionInfo(module.getFunctionByIndex(index));
      return body ? binaryen.emitText(body) : '';
    });
    module.dispose();
    // The lowest limb of the inverse of 2^30.
    const products = bodies.filter((body) => body.includes('(i64.const 135004164)'));
    expect(products).toHaveLength(3);
    expect(products.join().match(/\((if|br_if|br_table|select|call)\b/g)).toBeNull();
  });
});
