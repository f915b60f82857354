// JSON-RPC as Bitcoin Core, Litecoin Core and btcd speak it.

import { failure } from '../../common/errors.js';
import { headersFor } from '../node-url.js';
import { excerpt, parseReply, request, type Endpoint, type Reply } from './http.js';
import { readCookie } from './node-cookie.js';
import { NO_TXID, type Described } from './transaction.js';

/** A full block as JSON takes some tens of megabytes at worst. */
const MAX_REPLY = 128 * 2 ** 20;
export const NOT_FOUND = -5;
export const NO_SUCH_METHOD = -32601;

/** What a node's RPC server asks for. */
export interface Credentials {
  user: string;
  password: string;
}

/** The login that Bitcoin Core and Litecoin Core use unless they are given a password. Node only. */
export interface CookieFile {
  /** The path of `.cookie` in the node's data folder. */
  cookieFile: string;
}

export type RpcCall = [method: string, ...parameters: unknown[]];

interface RpcAnswer<Result> {
  id: number;
  result: Result;
  error?: { code: number; message: string } | null;
}

export interface RpcTransaction {
  txid: string;
  version: number;
  locktime: number;
  vin: {
    ismweb?: boolean;
    coinbase?: string;
    txid?: string;
    vout?: number;
    scriptSig?: { hex: string };
    sequence: number;
    txinwitness?: string[];
  }[];
  vout: { ismweb?: boolean; value: number; scriptPubKey: { hex: string } }[];
}

export class Rpc {
  readonly name: string;
  readonly #endpoint: Endpoint;

  constructor(
    endpoint: Endpoint,
    private readonly cookieFile?: string,
  ) {
    this.#endpoint = endpoint;
    this.name = `The node at ${endpoint.host}`;
  }

  /** Makes the calls in one request. Each may fail by itself. */
  async batch<Result>(calls: readonly RpcCall[], wait?: number): Promise<RpcAnswer<Result>[]> {
    const { status, text } = await this.#post(calls, wait);
    if (status === 401) {
      const login = this.cookieFile ? 'that the cookie file is its own' : 'the user and password';
      throw failure(`${this.name} refused access. Check ${login}.`);
    }
    if (status === 403)
      throw failure(
        `${this.name} forbids ${(await this.#forbidden(calls)).join(', ')}. Check its rpcwhitelist for this user, and its rpcallowip.`,
      );
    if (status !== 200) throw failure(`${this.name} answered ${status}${excerpt(text)}`);
    const answers = new Map((parseReply(text) as RpcAnswer<Result>[]).map((one) => [one.id, one]));
    return calls.map((_, id) => {
      const answer = answers.get(id);
      if (!answer) throw new TypeError('An answer is missing.');
      return answer;
    });
  }

  async all<Results extends unknown[]>(calls: readonly RpcCall[]): Promise<Results> {
    return (await this.batch(calls)).map((answer) => this.resultOf(answer)) as Results;
  }

  async call<Result>(...call: RpcCall): Promise<Result> {
    return (await this.all<[Result]>([call]))[0];
  }

  /** The node may work on it for `wait` milliseconds. */
  async ask<Result>(call: RpcCall, wait?: number): Promise<RpcAnswer<Result>> {
    return (await this.batch<Result>([call], wait))[0] as RpcAnswer<Result>;
  }

  resultOf<Result>({ result, error }: RpcAnswer<Result>): Result {
    if (error) throw failure(`${this.name} refused${excerpt(error.message)}`);
    return result;
  }

  async #post(calls: readonly RpcCall[], wait?: number): Promise<Reply> {
    const body = JSON.stringify(
      calls.map(([method, ...params], id) => ({ jsonrpc: '1.0', id, method, params })),
    );
    // The cookie is read each time, since a restart of the node changes it.
    const headers = this.cookieFile
      ? headersFor(await readCookie(this.cookieFile))
      : this.#endpoint.headers;
    return request({ ...this.#endpoint, headers }, { body, limit: MAX_REPLY, wait });
  }

  /** A node refuses a whole batch for one method, and does not say which. */
  async #forbidden(calls: readonly RpcCall[]): Promise<string[]> {
    const samples = new Map(calls.map((call) => [call[0], call]));
    const refused: string[] = [];
    if (samples.size > 1)
      for (const [method, call] of samples)
        if ((await this.#post([call])).status === 403) refused.push(method);
    return refused.length > 0 ? refused : [...samples.keys()];
  }
}

/** From coins to the smallest unit. */
export function amountOf(coins: number): bigint {
  return BigInt(coins.toFixed(8).replace('.', ''));
}

export function describe({ txid, version, locktime, vin, vout }: RpcTransaction): Described {
  // Litecoin lists the inputs and outputs of its extension blocks among the ordinary ones.
  const isOrdinary = ({ ismweb }: { ismweb?: boolean }): boolean => !ismweb;
  return {
    id: txid,
    version,
    lockTime: locktime,
    inputs: vin.filter(isOrdinary).map((input) => ({
      txid: input.txid ?? NO_TXID,
      index: input.vout ?? 0xffffffff,
      script: input.coinbase ?? input.scriptSig?.hex ?? '',
      sequence: input.sequence,
      witness: input.txinwitness ?? [],
    })),
    outputs: vout.filter(isOrdinary).map(({ value, scriptPubKey }) => ({
      script: scriptPubKey.hex,
      amount: amountOf(value),
    })),
  };
}
