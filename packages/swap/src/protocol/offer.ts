import { sha256 } from '@noble/hashes/sha2.js';
import { LOOPBACK } from '@quorate/sdk/internal/protocol';
import {
  concat,
  equalBytes,
  fromBase64Url,
  fromHex,
  QuorateError,
  Reader,
  toBase64Url,
  toHex,
  Writer,
} from '@quorate/sdk/internal/runtime';

import { CHAIN_ID } from '../chains/expect-chain.js';
import { hasCode, invalid } from '../common/errors.js';
import { isPublicKey } from './keys.js';
import type { Role } from './state.js';
import { expectSeconds, type Timing } from './timing.js';

/** An offer has the first version that can hold it, so that it has one encoding. */
const VERSIONS = { plain: 1, extended: 2 };
const ROLES = ['chooser', 'counterparty'] as const;
const PREFIX = 'quorate-swap:';
const CHECKSUM_BYTES = 4;
export const BATCH_ID_BYTES = 16;
/** Room for the mail around an offer. */
const MAX_TEXT_LENGTH = 2 ** 16;
/** Above the length of the longest offer. */
const MAX_DIGITS = 1280;
/** A mail may repeat its offer, as a link or in a quotation. */
const MAX_CANDIDATES = 8;
const MAX_RELAY_LENGTH = 256;
const MAX_AMOUNT = 2n ** 128n - 1n;
export const TOKEN_ID = /^[\w:.-]{1,100}$/;

/** An amount on one chain. */
export interface Coins {
  /** A chain's `id`. */
  chain: string;
  /** The contract of a token on that chain. Missing for the chain's own coin. */
  token?: string | undefined;
  /** In the smallest unit. Of a chain's own coin, the receiver pays the fee of the claim out of it. */
  amount: bigint;
}

/** An offer as the one who may accept it sees it. */
export interface OfferTerms {
  give: Coins;
  take: Coins;
  /** What the funder of each escrow releases early to pay for its claim, in the chain's own coin. */
  advances: { give?: bigint | undefined; take?: bigint | undefined };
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
  /** By the role that funds the escrow. */
  advances: Partial<Record<Role, bigint | undefined>>;
  timing: Timing;
}

export function encodeOffer(offer: Offer): string {
  const { batch, channel, relay, expires, advances, timing } = offer;
  const version = versionOf(offer);
  const writer = new Writer().u8(version).array(fromHex(batch)).array(fromHex(channel));
  writer.text(relay).u32(expires);
  for (const role of ROLES) {
    const { chain, token = '', amount } = offer[role];
    writer.text(chain).text(amount.toString());
    if (version === VERSIONS.extended) writer.text(token).text(String(advances[role] ?? ''));
  }
  const body = writer.u32(timing.lock).u32(timing.gap).u32(timing.margin).finish();
  return PREFIX + toBase64Url(concat(body, checksum(body)));
}

function versionOf(offer: Offer): number {
  const isPlain = ROLES.every((role) => !offer[role].token && !offer.advances[role]);
  return isPlain ? VERSIONS.plain : VERSIONS.extended;
}

export function decodeOffer(text: unknown): Offer {
  if (typeof text !== 'string' || text.length > MAX_TEXT_LENGTH)
    throw malformed(`it must be a text of at most ${MAX_TEXT_LENGTH} characters`);
  // An offer may be the end of a link, and mail programs break long lines and quote them.
  const [, ...candidates] = text.replace(/[\s>\p{Cf}]/gu, '').split(/quorate-swap(?::|%3A)/i);
  if (candidates.length === 0) throw malformed(`it does not hold "${PREFIX}"`);
  try {
    const bodies = candidates.slice(0, MAX_CANDIDATES).flatMap((each) => findBody(each) ?? []);
    const [body] = bodies;
    if (!body) throw malformed('it is cut short or mistyped');
    if (candidates.length > MAX_CANDIDATES || bodies.some((each) => !equalBytes(each, body)))
      throw new QuorateError('malformed', 'The text holds several offers. Copy only one of them.');
    return readBody(body);
  } catch (error) {
    // The fault is the offer's, not the caller's.
    if (!hasCode(error, 'invalid-argument')) throw error;
    throw new QuorateError('malformed', `The offer is not valid. ${(error as Error).message}`);
  }
}

function readBody(body: Uint8Array): Offer {
  return Reader.whole(body, (reader) => {
    const version = body[0] === VERSIONS.plain ? VERSIONS.plain : VERSIONS.extended;
    reader.version(version);
    const [batch, channel] = [toHex(reader.array(BATCH_ID_BYTES)), toHex(reader.array(33))];
    const [relay, expires] = [expectRelay(reader.text()), reader.u32()];
    const [first, second] = [readSide(reader, version), readSide(reader, version)];
    const [chooser, counterparty] = [first.coins, second.coins];
    const advances = { chooser: first.advance, counterparty: second.advance };
    const seconds = (name: string): number => expectSeconds(reader.u32(), `The offer's ${name}`);
    if (!isPublicKey(channel)) throw malformed('its key is not valid');
    const timing = { lock: seconds('lock'), gap: seconds('gap'), margin: seconds('margin') };
    const offer = { batch, channel, relay, expires, chooser, counterparty, advances, timing };
    if (versionOf(offer) !== version) throw malformed('its version does not fit its terms');
    return offer;
  });
}

/**
 * Reads an offer, or a link that ends in one, without accepting it.
 *
 * @throws `malformed` or `unsupported-version`.
 */
export function readOffer(offer: string): OfferTerms {
  const { chooser, counterparty, advances, relay, expires, timing } = decodeOffer(offer);
  return {
    give: counterparty,
    take: chooser,
    advances: { give: advances.counterparty, take: advances.chooser },
    relay,
    expires: new Date(expires * 1000),
    timing,
  };
}

export function expectAmount(amount: unknown, name: string): bigint {
  if (typeof amount === 'bigint' && amount > 0n && amount <= MAX_AMOUNT) return amount;
  throw invalid(`${name} must be a positive bigint of the chain's smallest unit, such as 50_000n.`);
}

export function expectRelay(relay: unknown): string {
  const url =
    typeof relay === 'string' && relay.length <= MAX_RELAY_LENGTH && URL.canParse(relay.trim())
      ? new URL(relay.trim())
      : undefined;
  const isSecure =
    url?.protocol === 'wss:' || (url?.protocol === 'ws:' && LOOPBACK.test(url.hostname));
  const isBare = url && !url.href.includes('#') && !url.username && !url.password;
  if (isSecure && isBare && url.href.length <= MAX_RELAY_LENGTH) return url.href;
  throw invalid(
    'A relay must be a wss:// address, or a ws:// one on loopback, with no user name or fragment.',
  );
}

/** Words may follow an offer with nothing to set them apart, so its checksum tells where it ends. */
function findBody(text: string): Uint8Array | undefined {
  const digits = /^[\w-]*/.exec(text.slice(0, MAX_DIGITS))?.[0] ?? '';
  const bytes = fromBase64Url(digits.padEnd(4 * Math.ceil(digits.length / 4), 'A'));
  // From the end, where an offer with nothing after it has its checksum.
  for (let end = bytes.length - CHECKSUM_BYTES; end > 0; end--) {
    const [body, whole] = [bytes.subarray(0, end), bytes.subarray(0, end + CHECKSUM_BYTES)];
    const isEnd = equalBytes(checksum(body), whole.subarray(end));
    if (isEnd && digits.startsWith(toBase64Url(whole))) return body;
  }
  return undefined;
}

function readSide(reader: Reader, version: number): { coins: Coins; advance: bigint | undefined } {
  const [chain, digits] = [reader.text(), reader.text()];
  const [token, advanced] = version === VERSIONS.plain ? [] : [reader.text(), reader.text()];
  if (!CHAIN_ID.test(chain) || !isAmount(digits))
    throw malformed('it names no valid chain and amount');
  if (token && !TOKEN_ID.test(token)) throw malformed('it names no valid token');
  const coins = { chain, ...(token && { token }), amount: BigInt(digits) };
  if (advanced && !(isAmount(advanced) && BigInt(advanced) <= largestAdvance(coins)))
    throw malformed('its advance is not valid');
  return { coins, advance: advanced ? BigInt(advanced) : undefined };
}

/** An advance in the swapped coin is part of the amount, most of which must stay locked. */
export function largestAdvance({ token, amount }: Coins): bigint {
  return token ? MAX_AMOUNT : amount / 2n;
}

function isAmount(digits: string): boolean {
  return /^[1-9]\d{0,38}$/.test(digits) && BigInt(digits) <= MAX_AMOUNT;
}

function checksum(body: Uint8Array): Uint8Array {
  return sha256(body).subarray(0, CHECKSUM_BYTES);
}

function malformed(fault: string): QuorateError {
  return new QuorateError('malformed', `This is not a whole offer: ${fault}. Copy it again.`);
}
