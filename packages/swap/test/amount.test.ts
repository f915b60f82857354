import { parseUnits } from 'viem';
import { expect, test } from 'vitest';

import { formatAmount, parseAmount } from '../src/index.js';

const BTC = { decimals: 8, symbol: 'BTC' };
const ETH = { decimals: 18, symbol: 'ETH' };

test.each([
  ['2', '2'],
  ['0', '0'],
  ['0.1', '0.1'],
  ['.5', '0.5'],
  ['5.', '5'],
  ['1.000', '1'],
  ['  1.5\n', '1.5'],
  ['1,5', '1.5'],
  ['1 , 5', '1.5'],
  ['0,125', '0.125'],
  ['1234,567', '1234.567'],
  ['1 000', '1000'],
  ['1\u202f000,25', '1000.25'],
  ['1,000.25', '1000.25'],
  ['1.000,25', '1000.25'],
  ['1,000,000', '1000000'],
  ['0.5 eth', '0.5'],
  ['9007199254740993.000000000000000001', '9007199254740993.000000000000000001'],
  ['0.1000000000000000000000', '0.1'],
])('%j is read as %s coins', (typed, meant) => {
  expect(parseAmount(typed, ETH)).toBe(parseUnits(meant, 18));
});

test.each(['', ' ', '.', 'BTC', '-1', '1e3', '0x10', '1 5', '1.2.3', '1,00,0', '1 ETH', '²', 1])(
  '%j is no amount',
  (typed) => {
    expect(() => parseAmount(typed as string, BTC)).toThrow('Type an amount of BTC in digits');
  },
);

test('nothing is guessed or rounded', () => {
  expect(() => parseAmount('1,250', BTC)).toThrow('1,250 could mean 1250 or 1.250.');
  expect(() => parseAmount('0.000000001', BTC)).toThrow('BTC has at most 8 decimals.');
});

test('what is shown can be typed again', () => {
  for (let amount = 1n; amount < 2n ** 128n; amount = amount * 7n + 3n)
    for (const unit of [BTC, ETH])
      expect(parseAmount(formatAmount(amount, unit), unit)).toBe(amount);
});
