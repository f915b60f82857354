import { invalid } from '../common/errors.js';
import type { Chain } from './driver.js';

/** As an offer can name one. */
export const CHAIN_ID = /^[\w:-]{1,64}$/;

type Rule = [fits: (value: unknown) => boolean, expected: string];

const METHOD: Rule = [(value) => typeof value === 'function', 'a function'];
const FLAG: Rule = [(value) => typeof value === 'boolean', 'true or false'];
const wholeFrom = (least: number): Rule => [
  (value) => Number.isSafeInteger(value) && Number(value) >= least,
  `a whole number from ${least}`,
];

const RULES: Record<keyof Chain, Rule> = {
  id: [(id) => typeof id === 'string' && CHAIN_ID.test(id), '1 to 64 letters, digits, : or -'],
  symbol: [(symbol) => typeof symbol === 'string' && symbol !== '', 'a text'],
  decimals: wholeFrom(0),
  mainnet: FLAG,
  confirmations: wholeFrom(1),
  pace: [isPace, 'a block and a tick above 0 seconds, and a drift from 1'],
  canAdvance: FLAG,
  queriesPerRequest: wholeFrom(1),
  source: [(source) => typeof fieldsOf(source).kind === 'string', 'an object with a kind'],
  checkAddress: METHOD,
  minimum: METHOD,
  readToken: METHOD,
  checkToken: METHOD,
  costs: METHOD,
  checkPayee: METHOD,
  tip: METHOD,
  deposits: METHOD,
  holdsCoins: METHOD,
  digest: METHOD,
  requiredPayment: METHOD,
  prepare: METHOD,
  broadcast: METHOD,
};

/** Names every member that a driver lacks or has wrong, before a swap can depend on it. */
export function expectChain(chain: unknown, name: string): Chain {
  if (typeof chain !== 'object' || chain === null)
    throw invalid(`${name} must be a chain, as bitcoin() and evm() make them.`);
  const fields = fieldsOf(chain);
  const wrong = Object.entries(RULES).filter(([member, [fits]]) => !fits(fields[member]));
  if (wrong.length === 0) return chain as Chain;
  const missing = wrong.flatMap(([member]) => (fields[member] === undefined ? [member] : []));
  const faults = [
    ...(missing.length > 0 ? [`It lacks ${missing.join(', ')}.`] : []),
    ...wrong
      .filter(([member]) => !missing.includes(member))
      .map(([member, [, expected]]) => `Its ${member} must be ${expected}.`),
  ];
  throw invalid(`${name} does not implement Chain. ${faults.join(' ')}`);
}

function isPace(pace: unknown): boolean {
  const { block, tick, drift, finality = 0 } = fieldsOf(pace);
  const isNumbers = [block, tick, drift, finality].every(Number.isFinite);
  return isNumbers && Number(block) > 0 && Number(tick) > 0 && Number(drift) >= 1;
}

function fieldsOf(value: unknown): Record<string, unknown> {
  return Object(value) as Record<string, unknown>;
}
