// What a transaction means for escrows.

import { sha256 } from '@noble/hashes/sha2.js';
import { fromHex, toHex } from '@quorate/sdk/internal/runtime';
import { RawTx } from '@scure/btc-signer';

export type Tx = Parameters<typeof RawTx.encode>[0];

/**
 * A transaction as a back end describes it, with bytes in hex. Its fields are used and not its raw
 * form, which Litecoin extends in a way that the txid does not cover.
 */
export interface Described {
  id: string;
  version: number;
  lockTime: number;
  inputs: { txid: string; index: number; script: string; sequence: number; witness: string[] }[];
  outputs: { script: string; amount: bigint }[];
}

interface MovementBase {
  /** The escrow's output script, in hex. */
  script: string;
  outpoint: string;
  /** Whether the transaction hashes to the id that the back end gave. */
  isGenuine: boolean;
}

export interface Funding extends MovementBase {
  kind: 'funding';
  amount: bigint;
  isCoinbase: boolean;
}

export interface Spending extends MovementBase {
  kind: 'spending';
  lockTime: number;
  sequence: number;
  /** The funder's, with its hash type. */
  signature: string;
  /** The sum of the outputs, if there is no other input. */
  paidOut: bigint | undefined;
  /** The script that is paid, in hex, if there is one output and it is of an ordinary length. */
  payee: string | undefined;
}

export type Movement = Funding | Spending;

export const NO_TXID = '0'.repeat(64);
const MAX_PAYEE = 2 * 42;
const P2WSH = /^0020[0-9a-f]{64}$/;
const ESCROW = /^21[0-9a-f]{66}ad21[0-9a-f]{66}ac7364[0-9a-f]{2,10}b168$/;

export function idOf({ version, lockTime, inputs, outputs }: Tx): string {
  return toHex(sha256(sha256(RawTx.encode({ version, lockTime, inputs, outputs }))).reverse());
}

function hashesToId({ id, version, lockTime, inputs, outputs }: Described): boolean {
  try {
    const tx = {
      // Some back ends give the version unsigned.
      version: version | 0,
      lockTime,
      inputs: inputs.map(({ txid, index, script, sequence }) => ({
        txid: fromHex(txid),
        index,
        finalScriptSig: fromHex(script),
        sequence,
      })),
      outputs: outputs.map(({ script, amount }) => ({ script: fromHex(script), amount })),
    };
    return idOf(tx) === id;
  } catch {
    return false;
  }
}

/** Its payments of at least `least` to, and spends from, one escrow or whatever may be one. */
export function movementsOf(tx: Described, least: bigint, only?: string): Movement[] {
  const { id, inputs, outputs, lockTime } = tx;
  let isGenuine: boolean | undefined;
  const base = (script: string, outpoint: string): MovementBase => ({
    script,
    outpoint,
    isGenuine: (isGenuine ??= hashesToId(tx)),
  });
  const movements: Movement[] = [];
  const isCoinbase = inputs[0]?.txid === NO_TXID;
  for (const [index, { script, amount }] of outputs.entries()) {
    if (amount >= least && (only ? script === only : P2WSH.test(script)))
      movements.push({ kind: 'funding', ...base(script, `${id}:${index}`), amount, isCoinbase });
  }
  for (const { txid, index, sequence, witness } of inputs) {
    const [signature, revealed] = witness.slice(-2);
    if (signature === undefined || revealed === undefined || !ESCROW.test(revealed)) continue;
    const script = `0020${toHex(sha256(fromHex(revealed)))}`;
    if (only && script !== only) continue;
    const paidOut =
      inputs.length === 1 ? outputs.reduce((sum, { amount }) => sum + amount, 0n) : undefined;
    const sole = outputs.length === 1 ? outputs[0]?.script : undefined;
    const payee = sole !== undefined && sole.length <= MAX_PAYEE ? sole : undefined;
    const spending = { lockTime, sequence, signature, paidOut, payee };
    movements.push({ kind: 'spending', ...base(script, `${txid}:${index}`), ...spending });
  }
  return movements;
}
