// The transactions of a test chain: their addresses, encoding and signatures.

import { secp256k1 } from '@noble/curves/secp256k1.js';
import { sha256 } from '@noble/hashes/sha2.js';
import { fromHex, toHex } from '@quorate/sdk/internal/runtime';

import type { Escrow, Transaction } from '../../chains/driver.js';
import { failure } from '../../common/errors.js';
import { randomHex } from '../../protocol/keys.js';

export const ADDRESS = /^test1[0-9a-f]{40}$/;

/** An escrow as JSON. Its address commits to all of it. */
export interface Script {
  funder: string;
  claimer: string;
  account: string;
  amount: string;
  token: string | undefined;
  advance: string;
  locktime: number;
}

/** What the engine signs. A sweep has a nonce, so that two of the same amount differ. */
export type Call = { fee: string } & (
  | { kind: 'claim'; script: Script; deposit: string; to: string; signature: string }
  | { kind: 'refund'; script: Script; deposit: string; to: string }
  | { kind: 'advance'; script: Script; deposit: string }
  | { kind: 'sweep'; key: string; to: string; amount: string; nonce: number }
);

/** A payment by a user's wallet. With no `from` it makes new coins. */
export interface Pay {
  kind: 'pay';
  from: string | undefined;
  to: string;
  token: string | undefined;
  amount: string;
  fee: string;
}

export type Entry = (Call | Pay) & { id: string };

const encode = (value: unknown): Uint8Array => new TextEncoder().encode(JSON.stringify(value));
const hash = (...values: unknown[]): Uint8Array => sha256(encode(values));

export const newAddress = (): string => `test1${randomHex(20)}`;

/** Of a public key in hex, or of an escrow. */
export const addressOf = (owner: string | Script): string =>
  `test1${toHex(hash(owner).subarray(0, 20))}`;

export function scriptOf(escrow: Escrow): Script {
  const { funder, claimer, account, amount, token, advance = 0n, locktime } = escrow;
  const keys = { funder: toHex(funder), claimer: toHex(claimer), account: toHex(account) };
  return { ...keys, amount: String(amount), token, advance: String(advance), locktime };
}

export const claimDigest = (chain: string, script: Script, deposit: string): Uint8Array =>
  hash('claim', chain, script, deposit);

/** Of two calls with the same subject, a chain takes only one. */
export function subjectOf(entry: Entry): string {
  if (entry.kind === 'pay') return entry.id;
  if (entry.kind === 'sweep') return `sweep ${entry.key} ${entry.nonce}`;
  return `${entry.kind === 'advance' ? 'advance' : 'spend'} ${entry.deposit}`;
}

export const idOf = (chain: string, call: Call): string => toHex(hash('call', chain, call));

export function sign(chain: string, call: Call, secretKey: Uint8Array): Transaction {
  const id = idOf(chain, call);
  const seal = toHex(secp256k1.sign(fromHex(id), secretKey, { prehash: false }));
  return { id, raw: toHex(encode({ call, seal })) };
}

export function decode(raw: string): { call: Call; seal: string } {
  return JSON.parse(new TextDecoder().decode(fromHex(raw))) as { call: Call; seal: string };
}

/** Throws unless the sender has signed the call, and for a claim the funder too. */
export function verify(chain: string, call: Call, seal: string): void {
  if (!isSigned(seal, fromHex(idOf(chain, call)), senderOf(call)))
    throw failure(`The ${call.kind} is not signed by its sender.`);
  if (call.kind !== 'claim') return;
  if (!isSigned(call.signature, claimDigest(chain, call.script, call.deposit), call.script.funder))
    throw failure("The claim lacks the funder's signature for this deposit.");
}

function senderOf(call: Call): string {
  if (call.kind === 'sweep') return call.key;
  return call.script[
    ({ claim: 'claimer', refund: 'funder', advance: 'account' } as const)[call.kind]
  ];
}

function isSigned(signature: string, digest: Uint8Array, key: string): boolean {
  return secp256k1.verify(fromHex(signature), digest, fromHex(key), { prehash: false });
}
