// How much gas each step needs, as the node measures it: forks and rollups change every figure.
// It is measured on a sample escrow with a throwaway signer, so the node sees no signature of a swap.

import { secp256k1 } from '@noble/curves/secp256k1.js';
import {
  concat,
  encodeDeployData,
  encodeFunctionData,
  getCreateAddress,
  keccak256,
  numberToHex,
  parseAbi,
  slice,
  type Hex,
} from 'viem';

import { REHEARSAL } from '../../generated/escrow.js';
import { addressOf, Contract, digestOf, type Kind } from './contract.js';
import { NOBODY, type Node } from './node.js';

/** Bounds on the bytes of each signed transaction. A `token` step is an approval, a withdrawal or a transfer. */
const BYTES = { advance: 130, claim: 230, refund: 130, sweep: 130, token: 200 };
const LOCK_BYTES: Record<Kind, number> = { plain: 2250, coin: 3050, token: 4520 };
export type Step = keyof typeof BYTES | 'lock';

/** The contracts that quote the data fee on the OP Stack and on Scroll. */
const DATA_FEE_ORACLES = [
  '0x420000000000000000000000000000000000000F',
  '0x5300000000000000000000000000000000000002',
] as const;
/** Above 2^24, EIP-8037 pays for new state from a reserve that a contract cannot see shrink. */
export const SIMULATION_GAS = 8_000_000n;
const TRANSFER_GAS = 21_000n;
const LIFE_MS = 30_000;

interface Sample {
  contract: Contract;
  calls: Record<'advance' | 'claim' | 'refund', Hex>;
}

/** For one kind of escrow. */
export class GasEstimator {
  readonly #known = new Map<string, { value: bigint; until: number }>();
  #sample: Sample | undefined;

  constructor(
    private readonly node: Node,
    private readonly chainId: number,
    private readonly kind: Kind,
  ) {}

  /**
   * For a sweep, that of the cheapest payee, and nowhere what a token's own code takes. It may be half
   * a minute old, unless `fresh` is set.
   */
  gas(step: Step, { fresh = false } = {}): Promise<bigint> {
    return this.#cached(`gas ${step}`, fresh, () => this.#measure(step));
  }

  /** The last measurement, however old. */
  lastGas(step: Step): bigint | undefined {
    return this.#known.get(`gas ${step}`)?.value;
  }

  /** What to keep aside for a rollup that charges for data apart from gas. */
  dataFee(step: Step, { fresh = false } = {}): Promise<bigint> {
    return this.#cached(`data ${step}`, fresh, async () => {
      const abi = parseAbi(['function getL1Fee(bytes) view returns (uint256)']);
      const data = encodeFunctionData({ abi, args: [this.#filler(step)] });
      const answers = await Promise.all(DATA_FEE_ORACLES.map((to) => this.node.call({ to, data })));
      // No transaction can cap this fee, so there must be room for it to rise.
      return 2n * BigInt(answers.find((answer) => answer !== '0x') ?? 0);
    });
  }

  async #measure(step: Step): Promise<bigint> {
    const { contract, calls } = (this.#sample ??= makeSample(this.chainId, this.kind));
    if (step === 'lock') return this.node.estimate(NOBODY, contract.lock());
    // With filler of the right length, since Arbitrum and others charge for data in gas.
    const [intrinsic, work] = await Promise.all([
      this.node.estimate(NOBODY, { to: NOBODY, data: this.#filler(step) }),
      step === 'sweep' || step === 'token' ? 0n : this.#simulate(contract, calls[step]),
    ]);
    return intrinsic + work;
  }

  async #simulate({ signer, creation }: Contract, call: Hex): Promise<bigint> {
    const args = [creation, call] as const;
    const data = encodeDeployData({ ...REHEARSAL, args });
    return this.node.number({ from: signer, data, gas: SIMULATION_GAS });
  }

  /** It cannot be compressed. */
  #filler(step: Step): Hex {
    const bytes = step === 'lock' ? LOCK_BYTES[this.kind] : BYTES[step];
    const words = Array.from({ length: Math.ceil(bytes / 32) }, (_, k) =>
      keccak256(numberToHex(k)),
    );
    return slice(concat(words), 0, bytes);
  }

  async #cached(name: string, fresh: boolean, ask: () => Promise<bigint>): Promise<bigint> {
    const known = this.#known.get(name);
    if (!fresh && known && performance.now() < known.until) return known.value;
    const value = await ask();
    this.#known.set(name, { value, until: performance.now() + LIFE_MS });
    return value;
  }
}

/** A plain transfer costs just what was estimated. */
export function withMargin(gas: bigint): bigint {
  return gas <= TRANSFER_GAS ? gas : gas + gas / 5n;
}

/** It holds nothing and is open for a refund, so an empty account can create and spend it. */
function makeSample(chainId: number, kind: Kind): Sample {
  const secretKey = secp256k1.utils.randomSecretKey();
  const key = secp256k1.getPublicKey(secretKey);
  const keys = { funder: key, claimer: key, account: key };
  const extras = { plain: {}, coin: { advance: 0n }, token: { token: NOBODY } }[kind];
  // A new account's first nonce is 0, and a contract's is 1.
  const rehearsal = getCreateAddress({ from: addressOf(key), nonce: 0n });
  const digest = digestOf(chainId, getCreateAddress({ from: rehearsal, nonce: 1n }));
  const contract = new Contract(
    { ...keys, ...extras, amount: 0n, locktime: 0, since: 0 },
    rehearsal,
  );
  const signed = secp256k1.sign(digest, secretKey, { prehash: false, format: 'recovered' });
  const claim = contract.claim(signed.subarray(1), signed[0] as number);
  const calls = {
    advance: contract.payAdvance().data,
    claim: claim.data,
    refund: contract.refund().data,
  };
  return { contract, calls };
}
