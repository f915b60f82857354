// Amounts as people read and type them. No floating point is involved, so nothing is rounded.

import { invalid } from '../common/errors.js';
import type { Asset } from './driver.js';

/** What says how many decimals an amount has. */
type Unit = Pick<Asset, 'decimals' | 'symbol' | 'token'>;

const MAX_LENGTH = 200;
/** One comma before three digits, which some countries read as thousands and others as decimals. */
const AMBIGUOUS = /^[1-9]\d{0,2},\d{3}$/;
/** The whole part and the decimals, in each way of writing them. The first that fits counts. */
const NOTATIONS = [
  /^(\d*)(?:[.,](\d*))?$/,
  /^([1-9]\d{0,2}(?: \d{3})+)(?:[.,](\d*))?$/,
  /^([1-9]\d{0,2}(?:,\d{3})+)(?:\.(\d*))?$/,
  /^([1-9]\d{0,2}(?:\.\d{3})+)(?:,(\d*))?$/,
];

/** An amount in whole coins, such as `0.005 BTC`. A token's contract follows, since anybody can copy a symbol. */
export function formatAmount(amount: bigint, { decimals, symbol, token }: Unit): string {
  return `${decimalOf(amount, decimals)} ${symbol}${token ? ` (${token})` : ''}`;
}

export function decimalOf(amount: bigint, decimals: number): string {
  const unit = 10n ** BigInt(decimals);
  const fraction = (amount % unit).toString().padStart(decimals, '0').replace(/0+$/, '');
  return `${amount / unit}${fraction && '.'}${fraction}`;
}

/**
 * Reads whole coins as a person types them, such as `0.005`, `0,005 BTC` or `1 000`, and gives the
 * amount in the chain's smallest unit.
 *
 * @throws `invalid-argument`, with a message for that person, rather than round or guess at `1,000`.
 */
export function parseAmount(text: string, { decimals, symbol }: Unit): bigint {
  const number = typeof text === 'string' && text.length <= MAX_LENGTH ? tidy(text, symbol) : '';
  if (AMBIGUOUS.test(number)) {
    const [thousands, fraction] = [number.replace(',', ''), number.replace(',', '.')];
    throw invalid(`${number} could mean ${thousands} or ${fraction}. Type the one that you mean.`);
  }
  const match = NOTATIONS.map((notation) => notation.exec(number)).find(Boolean);
  if (!match || !/\d/.test(number))
    throw invalid(`Type an amount of ${symbol} in digits, such as 2 or 0.5.`);
  const whole = (match[1] ?? '').replace(/\D/g, '');
  const fraction = (match[2] ?? '').replace(/0+$/, '');
  if (fraction.length > decimals) throw invalid(`${symbol} has at most ${decimals} decimals.`);
  return BigInt(whole + fraction.padEnd(decimals, '0'));
}

/** Drops the symbol and the spaces that cannot change the meaning. */
function tidy(text: string, symbol: string): string {
  const trimmed = text.trim();
  const hasSymbol = trimmed.toLowerCase().endsWith(symbol.toLowerCase());
  return (hasSymbol ? trimmed.slice(0, trimmed.length - symbol.length) : trimmed)
    .replace(/\s+/g, ' ')
    .replace(/ ?([.,]) ?/g, '$1')
    .trim();
}
