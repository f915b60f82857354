// The arithmetic beneath the public API, against mcl. Our time includes decoding the points and
// checking their subgroup, once for each batch; mcl gets them decoded.

import { concat } from '@quorate/sdk/internal/runtime';
import mcl from 'mcl-wasm';

import { cancellingPairs, chainContender, chainOfProducts } from '../support/curve.mjs';
import { OURS, timed } from '../support/harness.mjs';

const PAIRINGS = 16;

export const packages = ['mcl-wasm'];

let loading;

async function load() {
  await mcl.init(mcl.BLS12_381);
  mcl.setETHserialization(true);
  const { backends } = await import('../support/backends.mjs');
  return backends.WebAssembly.issuer();
}

function decode(type, bytes) {
  const value = new mcl[type]();
  value.deserialize(bytes);
  return value;
}

function mclChain(group, { point, scalars, isRight }) {
  const [start, factors] = [decode(group, point), scalars.map((bytes) => decode('Fr', bytes))];
  const run = () => factors.reduce((product, factor) => mcl.mul(product, factor), start);
  return timed(run, (product) => isRight(product.serialize()), { calls: factors.length });
}

/** Each side repeats one product of pairings, and counts how often it is one. */
function pairings(instance, pairs, { mclProduct, isOne }) {
  const [first, second = new Uint8Array()] = pairs.map((pair) => concat(...pair));
  const contender = (run) =>
    timed(run, (ones) => ones === (isOne ? PAIRINGS : 0), { calls: PAIRINGS });
  return {
    [OURS]: contender(() => instance.call('probePairings', first, second, PAIRINGS)),
    mcl: contender(
      () => Array.from({ length: PAIRINGS }, mclProduct).filter((value) => value.isOne()).length,
    ),
  };
}

const benchmark = (name, speedup, contenders) => ({
  name: `curve ${name}`,
  targets: [{ against: 'mcl', speedup }],
  prepare: async () => contenders(await (loading ??= load())),
});

export const cases = [
  benchmark('pairing', 1.8, (instance) => {
    const [pair] = cancellingPairs();
    const [p, q] = [decode('G1', pair[0]), decode('G2', pair[1])];
    const mclProduct = () => mcl.pairing(p, q);
    return pairings(instance, [pair], { mclProduct, isOne: false });
  }),
  benchmark('pairing check, two pairs with kept lines', 1.8, (instance) => {
    const pairs = cancellingPairs();
    const operands = pairs.flatMap(([p, q]) => [
      decode('G1', p),
      new mcl.PrecomputedG2(decode('G2', q)),
    ]);
    const mclProduct = () => mcl.finalExp(mcl.precomputedMillerLoop2(...operands));
    return pairings(instance, pairs, { mclProduct, isOne: true });
  }),
  benchmark('G1 multiplication', 1.5, (instance) => {
    const chain = chainOfProducts('G1');
    return {
      [OURS]: chainContender(chain, (...chain) => instance.call('probeG1', ...chain, false)),
      [`${OURS}, public`]: chainContender(chain, (...chain) =>
        instance.call('probeG1', ...chain, true),
      ),
      mcl: mclChain('G1', chain),
    };
  }),
  benchmark('G2 multiplication', 1.5, (instance) => {
    const chain = chainOfProducts('G2');
    return {
      [OURS]: chainContender(chain, (...chain) => instance.call('probeG2', ...chain)),
      mcl: mclChain('G2', chain),
    };
  }),
];
