// Work on BLS12-381 for the issuer's binary, with answers from noble. One call of a binding does
// many operations, so that decoding its input adds only a percent or two.

import { bls12_381 as curve } from '@noble/curves/bls12-381.js';

import { timed } from './harness.mjs';

const PRODUCTS = 64;
const { Fr } = curve.fields;

const randomScalar = () => Fr.fromBytes(curve.utils.randomSecretKey());

/** A random point of `'G1'` or `'G2'`, scalars to multiply it by in turn, and the outcome. */
export function chainOfProducts(group) {
  const point = curve[group].Point.BASE.multiply(randomScalar());
  const scalars = Array.from({ length: PRODUCTS }, randomScalar);
  const outcome = point.multiply(scalars.reduce((a, b) => Fr.mul(a, b))).toBytes();
  return {
    point: point.toBytes(),
    scalars: scalars.map((scalar) => Fr.toBytes(scalar)),
    isRight: (bytes) => Buffer.from(bytes).equals(outcome),
  };
}

/** A contender that has `multiply` call a binding on the point and the scalars. */
export function chainContender({ point, scalars, isRight }, multiply, clock) {
  return timed(() => multiply(point, scalars), isRight, { clock, calls: scalars.length });
}

/** Two pairs of points whose pairings multiply to one, as in the check of a signature. */
export function cancellingPairs() {
  const [p, q] = [curve.G1, curve.G2].map(({ Point }) => Point.BASE.multiply(randomScalar()));
  const factor = randomScalar();
  return [
    [p.multiply(factor), q],
    [p.negate(), q.multiply(factor)],
  ].map((pair) => pair.map((point) => point.toBytes()));
}
