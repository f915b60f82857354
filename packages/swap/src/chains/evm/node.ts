// The questions that we ask a node. They are bare requests, so no contract can make us fetch a URL
// of its choice, as it could through viem's `call` and CCIP-read.

import { QuorateError } from '@quorate/sdk/internal/runtime';
import { BaseError, isAddressEqual, numberToHex, RpcRequestError } from 'viem';
import type { Address, EIP1193RequestFn, Hex, PublicRpcSchema, RpcStateOverride } from 'viem';

import { failure } from '../../common/errors.js';
import type { Settings } from './options.js';
import { requestsTo } from './transport.js';

export interface Call {
  /** Missing for a deployment. */
  to?: Address;
  value?: bigint;
  data?: Hex;
}

/** A call that is only simulated. */
interface SimulatedCall extends Call {
  from?: Address;
  gas?: bigint;
}

export interface Header {
  number: bigint;
  hash: Hex;
  timestamp: number;
  miner: Address;
  base: bigint | undefined;
  /** The parent chain's block number, on Arbitrum and its kin. */
  parent: bigint | undefined;
}

export interface Slot {
  address: Address;
  key: Hex;
}

type Block = 'latest' | 'pending' | Hex;

/** An account with no code and no owner. */
export const NOBODY: Address = '0x000000000000000000000000000000000000dEaD';

/** Nodes share no code for a call that fails, but their words are much alike. */
const FAILED_CALL =
  /revert|out ?of ?gas|gas required exceeds|invalid ?(fe)?opcode|opcode ?not ?found|bad instruction|invalid ?jump|stack ?(under|over)flow|vm execution error/i;

/** What the node said, if this error is its answer and not a failure to get one. */
export function answerIn(error: unknown): { code: number; text: string } | undefined {
  const cause = error instanceof BaseError && error.walk((each) => each instanceof RpcRequestError);
  return cause instanceof RpcRequestError ? { code: cause.code, text: cause.details } : undefined;
}

/** Whether the node ran a call, and the call failed. */
export function isFailedCall(error: unknown): boolean {
  return FAILED_CALL.test(answerIn(error)?.text ?? '');
}

export class Node {
  readonly #settings: Settings;
  readonly #request: EIP1193RequestFn<PublicRpcSchema>;
  #isOurChain = false;

  constructor(settings: Settings) {
    this.#settings = settings;
    this.#request = requestsTo(settings.endpoint, settings.chainId);
  }

  /** Runs a task against the right chain, and turns whatever goes wrong into `chain-failed`. */
  async guard<T>(task: () => Promise<T>, { recheck = false } = {}): Promise<T> {
    const { chainId, endpoint } = this.#settings;
    try {
      if (recheck || !this.#isOurChain) {
        const actual = Number(await this.#request({ method: 'eth_chainId' }));
        this.#isOurChain = actual === chainId;
        if (!this.#isOurChain) throw new Error(`It serves chain ${actual}. Check url and chainId`);
      }
      return await task();
    } catch (error) {
      if (error instanceof QuorateError) throw error;
      // No cause is kept: viem's errors quote the URL, whose path often holds an API key.
      const reason =
        error instanceof BaseError ? error.details || error.shortMessage : (error as Error).message;
      const place = endpoint instanceof URL ? `at ${endpoint.host}` : 'behind the wallet';
      throw failure(`The node of eip155:${chainId} ${place} failed: ${reason.slice(0, 200)}`);
    }
  }

  async head(): Promise<Header & { base: bigint }> {
    const header = await this.header('latest');
    if (!header) throw new Error('It has no newest block.');
    if (header.base === undefined) throw new Error('Its chain lacks the fees of EIP-1559.');
    return { ...header, base: header.base };
  }

  async header(which: bigint | 'latest' | 'finalized'): Promise<Header | undefined> {
    const block = await this.#request({
      method: 'eth_getBlockByNumber',
      params: [typeof which === 'bigint' ? numberToHex(which) : which, false],
    });
    if (!block?.number || !block.hash) return undefined;
    const { l1BlockNumber } = block as { l1BlockNumber?: Hex };
    return {
      number: BigInt(block.number),
      hash: block.hash,
      timestamp: Number(BigInt(block.timestamp)),
      miner: block.miner,
      base: block.baseFeePerGas ? BigInt(block.baseFeePerGas) : undefined,
      parent: l1BlockNumber ? BigInt(l1BlockNumber) : undefined,
    };
  }

  async baseFees(blocks: number): Promise<bigint[]> {
    const { baseFeePerGas } = await this.#request({
      method: 'eth_feeHistory',
      params: [numberToHex(blocks), 'latest', []],
    });
    return baseFeePerGas.map(BigInt);
  }

  /** Wei for each unit of gas in the next block. */
  async prices(): Promise<{ base: bigint; priority: bigint }> {
    const [total, priority] = await Promise.all([
      this.#request({ method: 'eth_gasPrice' }).then(BigInt),
      this.#request({ method: 'eth_maxPriorityFeePerGas' }).then(BigInt),
    ]);
    return { base: total > priority ? total - priority : 0n, priority };
  }

  async balance(address: Address, block: Block = 'latest'): Promise<bigint> {
    return BigInt(await this.#request({ method: 'eth_getBalance', params: [address, block] }));
  }

  async nonce(address: Address): Promise<number> {
    const params: [Address, Block] = [address, 'latest'];
    return Number(BigInt(await this.#request({ method: 'eth_getTransactionCount', params })));
  }

  code(address: Address): Promise<Hex> {
    return this.#request({ method: 'eth_getCode', params: [address, 'latest'] });
  }

  /** Gives `0x` where there is no contract. */
  call(call: SimulatedCall, block: Block = 'latest'): Promise<Hex> {
    return this.#request({ method: 'eth_call', params: [requestOf(call), block] });
  }

  /** For a call that answers with one word. */
  async number(call: SimulatedCall, block: Block = 'latest'): Promise<bigint> {
    const answer = await this.call(call, block);
    if (!/^0x[0-9a-f]{64}$/i.test(answer)) throw new Error('It does not simulate deployments.');
    return BigInt(answer);
  }

  /** As `call`, on a changed state. Not every node can do that. */
  callAsIf(call: SimulatedCall, overrides: RpcStateOverride): Promise<Hex> {
    return this.#request({ method: 'eth_call', params: [requestOf(call), 'latest', overrides] });
  }

  /** The storage that a call reads. Not every node can tell. */
  async slotsOf(call: SimulatedCall): Promise<Slot[]> {
    const { accessList } = await this.#request({
      method: 'eth_createAccessList',
      params: [requestOf(call), 'latest'],
    });
    return accessList.flatMap(({ address, storageKeys }) =>
      storageKeys.map((key) => ({ address, key })),
    );
  }

  async storage({ address, key }: Slot): Promise<bigint> {
    return BigInt(
      await this.#request({ method: 'eth_getStorageAt', params: [address, key, 'latest'] }),
    );
  }

  /** The id of that account's transaction with that nonce, if this block has it. */
  async findTransaction(block: bigint, from: Address, nonce: number): Promise<Hex | undefined> {
    const found = await this.#request({
      method: 'eth_getBlockByNumber',
      params: [numberToHex(block), true],
    });
    const transactions = (found?.transactions ?? []).filter((each) => typeof each === 'object');
    return transactions.find(
      (each) => isAddressEqual(each.from, from) && Number(each.nonce) === nonce,
    )?.hash;
  }

  /** Rejects if the call would revert. */
  async estimate(from: Address, call: Call): Promise<bigint> {
    const request = requestOf({ from, ...call });
    return BigInt(await this.#request({ method: 'eth_estimateGas', params: [request, 'latest'] }));
  }

  async blockOf(id: Hex): Promise<bigint | undefined> {
    const receipt = await this.#request({ method: 'eth_getTransactionReceipt', params: [id] });
    return receipt?.blockNumber ? BigInt(receipt.blockNumber) : undefined;
  }

  async knows(id: Hex): Promise<boolean> {
    return Boolean(await this.#request({ method: 'eth_getTransactionByHash', params: [id] }));
  }

  async send(raw: Hex): Promise<void> {
    await this.#request({ method: 'eth_sendRawTransaction', params: [raw] });
  }
}

function requestOf({ value, gas, ...rest }: SimulatedCall): Omit<SimulatedCall, 'value' | 'gas'> {
  return {
    ...rest,
    ...(value !== undefined && { value: numberToHex(value) }),
    ...(gas !== undefined && { gas: numberToHex(gas) }),
  };
}
