// The curve's arithmetic as it runs in WebAssembly, against BigInt and noble. The issuer's binary
// has the probes, and the wallet's is built from the same code.

import { bls12_381 } from '@noble/curves/bls12-381.js';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';

import { issuerModule } from '../src/wasm.js';

const { Fp, Fr } = bls12_381.fields;
const [G1, G2] = [bls12_381.G1.Point, bls12_381.G2.Point];
const Z = 0xd201_0000_0001_0000n;
const instance = await issuerModule.instantiate();

const uniform = (bound: bigint) => fc.noBias(fc.bigInt({ min: 0n, max: bound - 1n }));
const seeded = (numRuns: number) => ({ seed: 1, numRuns });

describe('elements in limbs', () => {
  type Limbs = number[];
  const [LOW, TOP] = [2 ** 29 + 1, 2 ** 20 + 2];
  const FACTOR = Fp.create(2n ** 390n);
  const OVER_FACTOR = Fp.inv(FACTOR);

  const valueOf = (limbs: Limbs) => limbs.reduceRight((sum, it) => (sum << 30n) + BigInt(it), 0n);

  function centre(value: bigint): Limbs {
    return Array.from({ length: 13 }, () => {
      const limb = BigInt.asIntN(30, value);
      value = (value - limb) >> 30n;
      return Number(limb);
    });
  }

  /** The result as a residue, which must also keep the bounds. */
  function run(operation: string, operands: Limbs[]): bigint {
    const bytes = new Uint8Array(Int32Array.from(operands.flat()).buffer);
    const limbs = [...new Int32Array(instance.call('probeLimbs', operation, bytes).slice().buffer)];
    if (limbs.some((limb, index) => Math.abs(limb) > (index === 12 ? TOP : LOW))) {
      throw new Error(`${operation} gave ${limbs.join()}`);
    }
    return Fp.create(valueOf(limbs));
  }

  function check(...operands: [Limbs, Limbs, Limbs, Limbs]) {
    const [a, b, c, d] = operands.map(valueOf) as [bigint, bigint, bigint, bigint];
    const expected = {
      plus: a + b,
      minus: a - b,
      negated: -a,
      times: a * b * OVER_FACTOR,
      square: a * a * OVER_FACTOR,
      'sum-of-products': (a * b + c * d) * OVER_FACTOR,
      'through-blst': a,
      'replace-if-equal': Fp.create(a - b) === 0n ? d : c,
    };
    for (const [operation, value] of Object.entries(expected)) {
      if (run(operation, operands) !== Fp.create(value)) throw new Error(`${operation} is wrong`);
    }
    const one = Fp.create(run('inverse', operands) * a * OVER_FACTOR);
    if (one !== (a === 0n ? 0n : FACTOR)) throw new Error('inverse is wrong');
  }

  const half = Fp.ORDER / 2n;
  const edges = [
    ...[0n, 1n, FACTOR, half, half + 1n, 2n ** 380n, 2n ** 380n - 1n, 2n ** 379n].map(centre),
    ...[TOP, -TOP, 0].map((top) => [...Array<number>(12).fill(LOW), top]),
    Array.from({ length: 13 }, (_, index) => (index === 12 ? TOP : LOW * (-1) ** index)),
    // Two ways to write one integer.
    [2 ** 29, ...Array<number>(12).fill(0)],
    [-(2 ** 29), 1, ...Array<number>(11).fill(0)],
    // Its sum with itself meets each limb of the modulus at its worst.
    centre(Fp.ORDER).map((limb, index) => (index === 12 ? TOP : -Math.sign(limb) * LOW)),
  ].flatMap((limbs) => [limbs, limbs.map((limb) => -limb)]);

  test('agree with BigInt at the bounds', () => {
    for (const a of edges) for (const b of edges) expect(() => check(a, b, b, a)).not.toThrow();
  });

  test('agree with BigInt on random limbs, and on columns near their largest', () => {
    const within = (min: number, max: number) => fc.noBias(fc.integer({ min, max }));
    const limbs = (low: fc.Arbitrary<number>) =>
      fc.tuple(...Array<typeof low>(12).fill(low), within(-TOP, TOP));
    const any = fc.oneof(
      limbs(within(-LOW, LOW)),
      limbs(fc.constantFrom(0, 1, -1, LOW, -LOW, LOW - 1, 1 - LOW)),
      fc.constantFrom(...edges),
    );
    fc.assert(fc.property(any, any, any, any, check), seeded(2000));
    // The low bits vary, and with them all that the reduction adds.
    const heavy = limbs(within(LOW - 2 ** 16, LOW));
    for (const other of [heavy, limbs(within(-LOW, 2 ** 16 - LOW))]) {
      fc.assert(fc.property(heavy, other, heavy, other, check), seeded(1000));
    }
  });

  test('the probe refuses an unknown operation', () => {
    expect(() => instance.call('probeLimbs', 'halve', new Uint8Array(208))).toThrow(/operation/);
  });
});

const centres = [0n, Z, Z ** 2n, Z ** 3n, Z ** 2n / 2n, 2n ** 128n, Fr.ORDER / 2n];
const edgeScalars = centres.flatMap((it) => [it - 1n, it, it + 1n, -it].map((it) => Fr.create(it)));
const scalar = fc.oneof(fc.constantFrom(...edgeScalars), uniform(Fr.ORDER));
const nonzero = scalar.filter((value) => value !== 0n);

/** The encoding of a multiple of the generator. */
function encoded(group: typeof G1 | typeof G2, log: bigint): Uint8Array {
  if (Fr.create(log) !== 0n) return group.BASE.multiply(Fr.create(log)).toBytes();
  return new Uint8Array(group === G1 ? 48 : 96).fill(0xc0, 0, 1);
}

describe('sums in G1', () => {
  function check(terms: [log: bigint, factor: bigint][], fixed: boolean) {
    const points = terms.map(([log]) => encoded(G1, log));
    const scalars = terms.map(([, factor]) => Fr.toBytes(factor));
    const sum = encoded(
      G1,
      terms.reduce((sum, [log, factor]) => sum + log * factor, 0n),
    );
    for (const vartime of [false, true]) {
      const sums = instance.call('probeSum', points, scalars, fixed, vartime);
      expect(sums).toEqual([sum, sum, sum, sum]);
    }
  }

  test('agree with noble', () => {
    const terms = fc.array(fc.tuple(nonzero, scalar), { maxLength: 8 });
    fc.assert(fc.property(terms, fc.boolean(), check), seeded(30));
    for (const factor of edgeScalars) check([[5n, factor]], false);
  });

  test('add equal and opposite points', () => {
    const factor = Fr.inv(7n);
    for (const logs of ['1 1', '1 -1', '1 1 1 1', '1 1 -1 -1', '1 -1 -1 1 1']) {
      check(
        logs.split(' ').map((log) => [BigInt(log), factor]),
        true,
      );
    }
  });
});

test('products in G2 agree with noble', () => {
  const agrees = fc.property(nonzero, scalar, (log, factor) => {
    const product = instance.call('probeG2', encoded(G2, log), [Fr.toBytes(factor)]);
    expect(product).toEqual(encoded(G2, log * factor));
  });
  fc.assert(agrees, { ...seeded(12), examples: [[1n, 0n]] });
});

test('only pairings that cancel multiply to one', () => {
  const pair = (p: bigint, q: bigint) => Uint8Array.of(...encoded(G1, p), ...encoded(G2, q));
  const cancels = fc.property(nonzero, nonzero, nonzero, (a, b, c) => {
    const [first, closing] = [pair(a, b), Fr.div(Fr.create(-a * b), c)];
    const ones = (second: Uint8Array) => instance.call('probePairings', first, second, 1);
    const seconds = [pair(closing, c), pair(-closing, c), new Uint8Array()];
    expect(seconds.map(ones)).toEqual([1, 0, 0]);
  });
  fc.assert(cancels, { ...seeded(8), examples: [[1n, 1n, 1n]] });
});

test('a point of the curve with a part outside G1 is refused', () => {
  type Point = typeof G1.BASE;
  // noble neither multiplies by so much nor encodes such a point.
  const times = (point: Point, factor: bigint) =>
    [...factor.toString(2)].reduce(
      (sum, bit) => (bit === '1' ? sum.double().add(point) : sum.double()),
      G1.ZERO,
    );
  const decode = (point: Point) => () => {
    const { x, y } = point.toAffine();
    const flags = (y > Fp.ORDER / 2n ? 5n : 4n) << 381n;
    const bytes = Buffer.from((x | flags).toString(16), 'hex');
    return instance.call('probeG1', bytes, [], false);
  };
  const stray = G1.fromAffine({ x: 5n, y: Fp.sqrt(129n) });
  const cofactor = (Z + 1n) ** 2n / 3n;
  expect(decode(times(stray, cofactor))).not.toThrow();
  expect(decode(stray)).toThrow(/not in G1/);
  for (const order of [3n, 11n, 10177n, 859267n, 52437899n]) {
    const small = times(stray, (Fr.ORDER * (Z + 1n)) / order);
    expect([small.is0(), times(small, order).is0()]).toEqual([false, true]);
    expect(decode(small)).toThrow(/not in G1/);
    expect(decode(small.add(G1.BASE))).toThrow(/not in G1/);
  }
});
