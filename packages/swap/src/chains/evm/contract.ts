// The escrow contract of given terms: where it is, how it is made and called, and what it says.

import { secp256k1 } from '@noble/curves/secp256k1.js';
import {
  bytesToHex,
  concat,
  decodeFunctionResult,
  encodeAbiParameters,
  encodeDeployData,
  encodeFunctionData,
  getAddress,
  getCreate2Address,
  getCreateAddress,
  hexToBytes,
  keccak256,
  numberToHex,
  pad,
  zeroAddress,
  zeroHash,
  type Address,
  type Hex,
} from 'viem';

import { COIN_ESCROW, ESCROW, LAUNCHER, TOKEN_ESCROW } from '../../generated/escrow.js';
import type { Escrow } from '../driver.js';
import { LruCache } from '../lru-cache.js';
import type { Call, Node } from './node.js';

/** The other escrows have a part of it. */
const { abi } = TOKEN_ESCROW;
const CODE = { plain: ESCROW, coin: COIN_ESCROW, token: TOKEN_ESCROW };
/** `plain` holds the chain's own coin and no advance. */
export type Kind = keyof typeof CODE;
const MAX_ADDRESSES = 1000;
const SPENDS = [undefined, 'claim', 'refund'] as const;

/** What an escrow says of itself. Its numbers of blocks are as contracts count them. */
interface State {
  spend: (typeof SPENDS)[number];
  held: bigint;
  now: bigint;
  fundedIn: bigint;
  spentIn: bigint;
  /** 0 until then. */
  advancedIn: bigint;
  signature: Uint8Array;
}

/** Each poll needs the addresses of each escrow's three keys, and each takes a square root. */
const addresses = /* @__PURE__ */ new LruCache<Address>(MAX_ADDRESSES);

export function addressOf(publicKey: Uint8Array): Address {
  const key = bytesToHex(publicKey);
  let address = addresses.get(key);
  if (!address) {
    const coordinates = secp256k1.Point.fromBytes(publicKey).toBytes(false).subarray(1);
    address = getAddress(`0x${keccak256(coordinates).slice(-40)}`);
    addresses.set(key, address);
  }
  return address;
}

/** What the signer of the escrow at that address signs. */
export function digestOf(chainId: number, address: Address): Uint8Array {
  const types = [{ type: 'uint256' }, { type: 'address' }] as const;
  return keccak256(encodeAbiParameters(types, [BigInt(chainId), address]), 'bytes');
}

export function kindOf(token: string | undefined, hasAdvance: boolean): Kind {
  return token ? 'token' : hasAdvance ? 'coin' : 'plain';
}

export class Contract {
  readonly kind: Kind;
  /** It commits to the constructor and all terms: see `Launcher` in Escrow.sol. */
  readonly address: Address;
  readonly signer: Address;
  readonly claimer: Address;
  readonly funder: Address;
  readonly deadline: bigint;
  readonly amount: bigint;
  readonly token: Address | undefined;
  readonly advance: bigint;
  readonly creation: Hex;
  /** The nonce with which the funder's account must create it. A token's approval comes before. */
  readonly nonce: number;

  /** Only a simulation names a `funder` that has no key. */
  constructor(escrow: Escrow, funder = addressOf(escrow.account)) {
    this.kind = kindOf(escrow.token, escrow.advance !== undefined);
    this.signer = addressOf(escrow.funder);
    this.claimer = addressOf(escrow.claimer);
    this.funder = funder;
    this.deadline = BigInt(escrow.locktime);
    this.amount = escrow.amount;
    this.token = escrow.token === undefined ? undefined : getAddress(escrow.token);
    this.advance = escrow.advance ?? 0n;
    this.creation = this.#creation();
    this.nonce = this.token ? 1 : 0;
    const launcher = getCreateAddress({ from: funder, nonce: BigInt(this.nonce) });
    this.address = getCreate2Address({ from: launcher, salt: zeroHash, bytecode: this.creation });
  }

  /** What it holds of the chain's own coin. */
  get value(): bigint {
    return this.token ? this.advance : this.amount;
  }

  get runtime(): Hex {
    const { signer, claimer, funder, token = zeroAddress } = this;
    const [deadline, advance] = [numberToHex(this.deadline), numberToHex(this.advance)];
    const values = { signer, claimer, funder, deadline, advance, token };
    const { runtime, offsets } = CODE[this.kind];
    const code = hexToBytes(runtime);
    for (const [name, places] of Object.entries<readonly number[]>(offsets))
      for (const offset of places)
        code.set(hexToBytes(pad(values[name as keyof typeof values])), offset);
    return bytesToHex(code);
  }

  digest(chainId: number): Uint8Array {
    return digestOf(chainId, this.address);
  }

  lock(): Call {
    return { value: this.value, data: encodeDeployData({ ...LAUNCHER, args: [this.creation] }) };
  }

  payAdvance(): Call & { data: Hex } {
    return { to: this.address, data: encodeFunctionData({ abi, functionName: 'payAdvance' }) };
  }

  withdraw(to: Address): Call {
    const data = encodeFunctionData({ abi, functionName: 'withdraw', args: [to] });
    return { to: this.address, data };
  }

  claim(signature: Uint8Array, recovery: number): Call & { data: Hex } {
    const [r, s] = [bytesToHex(signature.subarray(0, 32)), bytesToHex(signature.subarray(32))];
    const data = encodeFunctionData({ abi, functionName: 'claim', args: [27 + recovery, r, s] });
    return { to: this.address, data };
  }

  refund(): Call & { data: Hex } {
    return { to: this.address, data: encodeFunctionData({ abi, functionName: 'refund' }) };
  }

  /** One call, so that all of it is true of the same block. Missing until it is created. */
  async state(node: Node, block: 'latest' | 'pending' = 'latest'): Promise<State | undefined> {
    const functionName = 'state';
    const question = { to: this.address, data: encodeFunctionData({ abi, functionName }) };
    const answer = await node.call(question, block);
    if (answer === '0x') return undefined;
    // A plain escrow's answer lacks the last word.
    const data = this.kind === 'plain' ? concat([answer, zeroHash]) : answer;
    const [status, held, now, fundedIn, spentIn, r, s, advancedIn] = decodeFunctionResult({
      abi,
      functionName,
      data,
    });
    const signature = hexToBytes(concat([r, s]));
    return { spend: SPENDS[status], held, now, fundedIn, spentIn, advancedIn, signature };
  }

  #creation(): Hex {
    const { signer, claimer, funder, deadline, advance, amount, token } = this;
    const common = [signer, claimer, funder, deadline] as const;
    if (token)
      return encodeDeployData({ ...TOKEN_ESCROW, args: [...common, advance, amount, token] });
    if (this.kind === 'plain') return encodeDeployData({ ...ESCROW, args: [...common, amount] });
    return encodeDeployData({ ...COIN_ESCROW, args: [...common, advance, amount] });
  }
}
