// The escrow contract of given terms: where it is, how it is made and called, and what it holds.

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
  zeroHash,
  type Address,
  type Hex,
} from 'viem';

import {
  ESCROW_ABI as abi,
  ESCROW_CREATION,
  ESCROW_RUNTIME,
  IMMUTABLE_OFFSETS,
  LAUNCHER_ABI,
  LAUNCHER_CREATION,
} from '../../generated/escrow.js';
import type { Deposit, Escrow } from '../driver.js';
import type { Finality } from './finality.js';
import type { Call, Node } from './node.js';

const SPENDS = [undefined, 'claim', 'refund'] as const;

export function addressOf(publicKey: Uint8Array): Address {
  const coordinates = secp256k1.Point.fromBytes(publicKey).toBytes(false).subarray(1);
  return getAddress(`0x${keccak256(coordinates).slice(-40)}`);
}

/** What the signer of the escrow at that address signs. */
export function digestOf(chainId: number, address: Address): Uint8Array {
  const types = [{ type: 'uint256' }, { type: 'address' }] as const;
  return keccak256(encodeAbiParameters(types, [BigInt(chainId), address]), 'bytes');
}

export class Contract {
  /** It commits to the constructor and all terms: see `Launcher` in Escrow.sol. */
  readonly address: Address;
  readonly signer: Address;
  readonly claimer: Address;
  readonly funder: Address;
  readonly deadline: bigint;
  readonly amount: bigint;
  readonly creation: Hex;

  constructor(escrow: Escrow) {
    this.signer = addressOf(escrow.funder);
    this.claimer = addressOf(escrow.claimer);
    this.funder = addressOf(escrow.account);
    this.deadline = BigInt(escrow.locktime);
    this.amount = escrow.amount;
    const args = [this.signer, this.claimer, this.funder, this.deadline, this.amount] as const;
    this.creation = encodeDeployData({ abi, bytecode: ESCROW_CREATION, args });
    const launcher = getCreateAddress({ from: this.funder, nonce: 0n });
    this.address = getCreate2Address({ from: launcher, salt: zeroHash, bytecode: this.creation });
  }

  get runtime(): Hex {
    const { signer, claimer, funder } = this;
    const values = { signer, claimer, funder, deadline: numberToHex(this.deadline) };
    const code = hexToBytes(ESCROW_RUNTIME);
    for (const [name, value] of Object.entries(values))
      for (const offset of IMMUTABLE_OFFSETS[name as keyof typeof values])
        code.set(hexToBytes(pad(value)), offset);
    return bytesToHex(code);
  }

  digest(chainId: number): Uint8Array {
    return digestOf(chainId, this.address);
  }

  /** It must be the first transaction of the funder's account. */
  lock(): Call {
    const args = [this.creation] as const;
    const data = encodeDeployData({ abi: LAUNCHER_ABI, bytecode: LAUNCHER_CREATION, args });
    return { value: this.amount, data };
  }

  claim(signature: Uint8Array, recovery: number): Call & { data: Hex } {
    const [r, s] = [bytesToHex(signature.subarray(0, 32)), bytesToHex(signature.subarray(32))];
    const data = encodeFunctionData({ abi, functionName: 'claim', args: [27 + recovery, r, s] });
    return { to: this.address, data };
  }

  refund(): Call & { data: Hex } {
    return { to: this.address, data: encodeFunctionData({ abi, functionName: 'refund' }) };
  }

  /** What the newest block holds, and beyond that what the node shows of the next one. */
  async deposit(node: Node, finality: Finality): Promise<Deposit | undefined> {
    const mined = await this.#read(node, 'latest', finality);
    if (mined?.spend) return mined;
    // Many nodes have no pending state.
    const next = await this.#read(node, 'pending').catch(() => undefined);
    if (!mined) return next;
    const isOurCode = (await node.code(this.address)).toLowerCase() === this.runtime;
    return isOurCode ? { ...mined, spend: next?.spend } : undefined;
  }

  /** By the newest block. */
  async isUnspent(node: Node): Promise<boolean> {
    const deposit = await this.#read(node, 'latest');
    return deposit !== undefined && !deposit.spend;
  }

  /** One call, so that all of it is true of the same block. Depths are 0 without `finality`. */
  async #read(
    node: Node,
    block: 'latest' | 'pending',
    finality?: Finality,
  ): Promise<Deposit | undefined> {
    const functionName = 'state';
    const question = { to: this.address, data: encodeFunctionData({ abi, functionName }) };
    const data = await node.call(question, block);
    if (data === '0x') return undefined;
    const [status, balance, now, fundedIn, spentIn, r, s] = decodeFunctionResult({
      abi,
      functionName,
      data,
    });
    const kind = SPENDS[status];
    return {
      id: this.address,
      // A stranger can force extra wei on any address.
      amount: kind || balance >= this.amount ? this.amount : balance,
      depth: (await finality?.depthOf(fundedIn, now)) ?? 0,
      spend: kind && {
        kind,
        depth: (await finality?.depthOf(spentIn, now)) ?? 0,
        signature: kind === 'claim' ? hexToBytes(concat([r, s])) : undefined,
      },
    };
  }
}
