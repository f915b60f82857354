import { sha256 } from '@noble/hashes/sha2.js';
import {
  concat,
  equalBytes,
  fromBase64Url,
  fromHex,
  LOOPBACK,
  QuorateError,
  Reader,
  toBase64Url,
  toHex,
  Writer,
} from '@quorate/sdk/internal';

import { isPublicKey } from './keys.js';
import { expectSeconds, type Timing } from './timing.js';

const VERSION = 1;
const PREFIX = 'quorate-swap:';
const CHECKSUM_BYTES = 4;
export const BATCH_ID_BYTES = 16;
const MAX_TEXT_LENGTH = 4096;
const MAX_RELAY_LENGTH = 256;
const MAX_AMOUNT = 2n ** 128n - 1n;

/** An amount on one chain. */
export interface Coins {
  /** A chain's `id`. */
  chain: string;
  /** In the chain's smallest unit. The receiver pays the fee of the claim out of it. */
  amount: bigint;
}

/** An offer as the one who may accept it sees it. */
export interface OfferTerms {
  give: Coins;
  take: Coins;
  relay: string;
  expires: Date;
  timing: Timing;
}

export interface Offer {
  /** The same for all legs of a swap. */
  batch: string;
  /** The chooser's public key for this leg's messages. */
  channel: string;
  relay: string;
  /** In Unix seconds. */
  expires: number;
  /** What each role puts in. */
  chooser: Coins;
  counterparty: Coins;
  timing: Timing;
}

export function encodeOffer({
  batch,
  channel,
  relay,
  expires,
  chooser,
  counterparty,
  timing,
}: Offer): string {
  const writer = new Writer()
    .u8(VERSION)
    .array(fromHex(batch))
    .array(fromHex(channel))
    .text(relay)
    .u32(expires);
  for (const { chain, amount } of [chooser, counterparty])
    writer.text(chain).text(amount.toString());
  const body = writer.u32(timing.lock).u32(timing.gap).u32(timing.margin).finish();
  return PREFIX + toBase64Url(concat(body, checksum(body)));
}

export function decodeOffer(text: unknown): Offer {
  if (typeof text !== 'string' || text.length > MAX_TEXT_LENGTH)
    throw malformed(`it must be a text of at most ${MAX_TEXT_LENGTH} characters`);
  // An offer may be the end of a link, and mail programs break long lines.
  const digits = /quorate-swap(?::|%3A)([\w-]+)/i.exec(text.replace(/\s/g, ''))?.[1];
  if (digits === undefined) throw malformed(`it does not hold "${PREFIX}"`);
  try {
    return readBody(checkedBody(digits));
  } catch (error) {
    // The fault is the offer's, not the caller's.
    const isField = error instanceof QuorateError && error.code === 'invalid-argument';
    throw isField
      ? new QuorateError('malformed', `The offer is not valid. ${error.message}`)
      : error;
  }
}

function readBody(body: Uint8Array): Offer {
  return Reader.whole(body, (reader) => {
    reader.version(VERSION);
    const [batch, channel] = [toHex(reader.array(BATCH_ID_BYTES)), toHex(reader.array(33))];
    const [relay, expires] = [expectRelay(reader.text()), reader.u32()];
    const [chooser, counterparty] = [readCoins(reader), readCoins(reader)];
    const seconds = (name: string): number => expectSeconds(reader.u32(), `The offer's ${name}`);
    if (!isPublicKey(channel)) throw malformed('its key is not valid');
    return {
      batch,
      channel,
      relay,
      expires,
      chooser,
      counterparty,
      timing: { lock: seconds('lock'), gap: seconds('gap'), margin: seconds('margin') },
    };
  });
}

/**
 * Reads an offer, or a link that ends in one, without accepting it.
 *
 * @throws `malformed` or `unsupported-version`.
 */
export function readOffer(offer: string): OfferTerms {
  const { chooser, counterparty, relay, expires, timing } = decodeOffer(offer);
  return { give: counterparty, take: chooser, relay, expires: new Date(expires * 1000), timing };
}

export function expectAmount(amount: unknown, name: string): bigint {
  if (typeof amount === 'bigint' && amount > 0n && amount <= MAX_AMOUNT) return amount;
  throw new QuorateError(
    'invalid-argument',
    `${name} must be a positive bigint of the chain's smallest unit, such as 50_000n.`,
  );
}

export function expectRelay(relay: unknown): string {
  const url =
    typeof relay === 'string' && relay.length <= MAX_RELAY_LENGTH && URL.canParse(relay.trim())
      ? new URL(relay.trim())
      : undefined;
  const secure =
    url?.protocol === 'wss:' || (url?.protocol === 'ws:' && LOOPBACK.test(url.hostname));
  if (
    url &&
    secure &&
    url.href.length <= MAX_RELAY_LENGTH &&
    !url.href.includes('#') &&
    !url.username &&
    !url.password
  )
    return url.href;
  throw new QuorateError(
    'invalid-argument',
    'A relay must be a wss:// address, or a ws:// one on loopback, with no user name or fragment.',
  );
}

function checkedBody(digits: string): Uint8Array {
  try {
    const bytes = fromBase64Url(digits);
    const body = bytes.subarray(0, -CHECKSUM_BYTES);
    if (equalBytes(checksum(body), bytes.subarray(-CHECKSUM_BYTES))) return body;
  } catch {
    // Cut short in mid-byte, which is the same fault.
  }
  throw malformed('it is cut short or mistyped, or other text follows it');
}

function readCoins(reader: Reader): Coins {
  const [chain, amount] = [reader.text(), reader.text()];
  if (!/^[\w:-]{1,64}$/.test(chain) || !/^[1-9]\d{0,38}$/.test(amount))
    throw malformed('it names no valid chain and amount');
  return { chain, amount: expectAmount(BigInt(amount), "The offer's amount") };
}

function checksum(body: Uint8Array): Uint8Array {
  return sha256(body).subarray(0, CHECKSUM_BYTES);
}

function malformed(fault: string): QuorateError {
  return new QuorateError('malformed', `This is not a whole offer: ${fault}. Copy it again.`);
}
