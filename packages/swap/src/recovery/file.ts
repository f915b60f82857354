// The recovery file, as docs/formats.md lays it out.

import { gcm } from '@noble/ciphers/aes.js';
import { managedNonce } from '@noble/ciphers/utils.js';
import { sha256 } from '@noble/hashes/sha2.js';
import {
  decodeText,
  fromBase64Url,
  fromHex,
  isBytes,
  parseJson,
  QuorateError,
  toBase64Url,
  toHex,
  whyNotJson,
} from '@quorate/sdk/internal/runtime';

import type { Chain, ChainSource } from '../chains/driver.js';
import { invalid, tooNew } from '../common/errors.js';
import { expectSwap, type Leg, type SwapState } from '../protocol/state.js';
import { expectKey, type FileKey } from './key.js';
import { isSources, isSwap } from './shape.js';

const FORMAT = 'quorate-swap-recovery';
const [PLAIN, ENCRYPTED] = [1, 2];
/** A batch of 100 legs, each in its last round, has under a quarter of the values. */
const LIMITS = { length: 16 * 2 ** 20, depth: 12, values: 2 ** 17 };

export interface Recovery {
  /** The `source` of each chain. */
  chains: ChainSource[];
  swap: SwapState;
}

/** Gives what opens a file. Each is called only if the file needs it. */
export interface Secrets {
  /** Gives the file's key from its wrapped form, by way of a passphrase. */
  unwrap(wrapped: Uint8Array): Promise<unknown>;
  /** Watchers' keys to try. */
  keys(): Promise<readonly string[]> | readonly string[];
}

/** A y with no stored claim stays out: a copy must never reveal it, as it may have been burnt since. */
export function encodeRecovery(
  state: SwapState,
  chains: readonly Chain[],
  { key, wrapped }: FileKey,
): string {
  const recovery: Recovery = {
    chains: [...new Set(chains)].map(({ source }) => source),
    swap: { ...state, witness: undefined, restored: true },
  };
  const body = {
    ...(wrapped && { wrappedKey: toBase64Url(wrapped) }),
    sealed: toBase64Url(cipher(key).encrypt(new TextEncoder().encode(JSON.stringify(recovery)))),
  };
  const opener = wrapped ? 'the passphrase that the wallet had' : 'its own key';
  const note = `This file opens with ${opener}. To claim or refund with it, run: quorate-swap watch FILE`;
  const file = { format: FORMAT, version: ENCRYPTED, note, ...body, checksum: checksum(body) };
  return `${JSON.stringify(file, undefined, 1)}\n`;
}

/**
 * Grows whenever a recovery file must be saved again: it is the last round in which a counterparty
 * holds both pre-signatures, and otherwise 0.
 */
export function signedRoundOf({ role, legs }: SwapState): number {
  const rounds = role === 'counterparty' ? (legs[0] as Leg).rounds : [];
  return rounds.findLast(({ preSignatures }) => preSignatures.own)?.number ?? 0;
}

export async function decodeRecovery(file: unknown, secrets: Secrets): Promise<Recovery> {
  const { version, chains, swap, wrappedKey, sealed, checksum: sum } = readFields(file);
  if (version !== PLAIN && version !== ENCRYPTED) throw tooNew('this recovery file');
  const body = version === PLAIN ? { chains, swap } : { wrappedKey, sealed };
  if (String(sum).toLowerCase() !== checksum(body))
    throw new QuorateError('damaged', 'The recovery file has been changed. Use an unchanged copy.');
  return expectRecovery(version === PLAIN ? body : await decrypt(wrappedKey, sealed, secrets));
}

function readFields(file: unknown): Record<string, unknown> {
  if (typeof file !== 'string' && !isBytes(file))
    throw invalid('A recovery file is given as its text or its bytes.');
  if (file.length > LIMITS.length)
    throw new QuorateError('limit-exceeded', 'The file is over 16 MiB, so it is no recovery file.');
  const text = typeof file === 'string' ? file : decodeText(file);
  const value = parseJson(text, LIMITS, 'The file');
  const fields = Object(value) as Record<string, unknown>;
  if (fields.format === FORMAT) return fields;
  const cause = value === undefined ? whyNotJson(text, LIMITS) : 'It is JSON of another kind.';
  throw new QuorateError('malformed', `This is not a whole recovery file. ${cause}`);
}

async function decrypt(wrappedKey: unknown, sealed: unknown, secrets: Secrets): Promise<unknown> {
  const bytes = bytesOf(sealed);
  const keys =
    wrappedKey === undefined ? await secrets.keys() : [await secrets.unwrap(bytesOf(wrappedKey))];
  for (const key of keys.map(expectKey)) {
    let plain: Uint8Array;
    try {
      plain = cipher(key).decrypt(bytes);
    } catch {
      continue;
    }
    return parseJson(new TextDecoder().decode(plain), LIMITS, 'The file');
  }
  if (wrappedKey !== undefined) throw incomplete();
  const message =
    'This file was made for a watcher, and opens only with the key that came with it.';
  throw new QuorateError('wrong-passphrase', message);
}

function expectRecovery(contents: unknown): Recovery {
  const { chains, swap } = Object(contents) as Partial<Recovery>;
  if (!swap || !isSwap(expectSwap(swap)) || !isSources(chains)) throw incomplete();
  return { chains, swap: { ...swap, restored: true } };
}

function cipher(key: string): ReturnType<typeof gcm> {
  return managedNonce(gcm)(fromHex(key), new TextEncoder().encode(`${FORMAT}/${ENCRYPTED}`));
}

function bytesOf(field: unknown): Uint8Array {
  try {
    return fromBase64Url(field as string);
  } catch {
    throw incomplete();
  }
}

function incomplete(): QuorateError {
  return new QuorateError('malformed', 'The recovery file holds no whole swap. Use another copy.');
}

/** Over the values with keys in order, so that a program which rewrites JSON does no harm. */
export function checksum(body: object): string {
  const sorted = (_: string, value: unknown): unknown =>
    typeof value === 'object' && value !== null && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  return toHex(sha256(new TextEncoder().encode(JSON.stringify(body, sorted))).subarray(0, 8));
}
