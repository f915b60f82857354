// The driver of a test chain.

import { expectAbortable } from '@quorate/sdk/internal/runtime';

import type { Asset, Chain, Transaction } from '../../chains/driver.js';
import { failure, invalid, unsafe } from '../../common/errors.js';
import { ADDRESS, claimDigest, decode, idOf, scriptOf, verify } from './entry.js';
import { costsOf, depositsOf, holdsCoins, requiredPayment } from './escrows.js';
import { prepare, type Node } from './prepare.js';

/** An escrow holds at least so many fees. */
const MINIMUM_IN_FEES = 10n;

export interface Backend extends Node, Pick<Chain, 'symbol' | 'decimals' | 'canAdvance'> {
  tokens: Map<string, Asset & { token: string }>;
  isUp: boolean;
}

export function driverOf(backend: Backend): Chain {
  const { id, symbol, decimals, confirmations, canAdvance, ledger, tokens } = backend;
  const remote =
    <Args extends unknown[], T>(work: (...args: Args) => T) =>
    (...args: Args): Promise<T> =>
      new Promise((resolve) => {
        if (!backend.isUp) throw failure(`The back end of ${id} does not answer.`);
        resolve(work(...args));
      });
  const checkAddress = (text: string): string => {
    const address = String(text).trim().toLowerCase();
    if (ADDRESS.test(address)) return address;
    throw invalid(`That is no address of ${id}. Take one from a test user or from newAddress().`);
  };
  const tokenOf = (text: string): Asset & { token: string } => {
    const token = tokens.get(text.toLowerCase());
    if (token) return { ...token };
    throw invalid(`${id} has no token at ${text}.`);
  };
  const checkToken = (text: string): void => {
    if (ledger.paused.has(tokenOf(text).token)) throw unsafe(`The token ${text} is paused.`);
  };
  const broadcast = ({ raw }: Transaction): void => {
    const { call, seal } = decode(raw);
    const entry = { ...call, id: idOf(id, call) };
    if (ledger.knows(entry.id)) return;
    verify(id, call, seal);
    ledger.submit(entry);
  };

  return {
    ...{ id, symbol, decimals, confirmations, canAdvance, checkAddress },
    mainnet: false,
    pace: { block: 1, tick: 1, drift: 1 },
    queriesPerRequest: 100,
    source: { kind: 'test', id },
    minimum: remote((options = {}) => {
      expectAbortable(options);
      return MINIMUM_IN_FEES * ledger.fee;
    }),
    readToken: remote((token, options = {}) => {
      expectAbortable(options);
      return tokenOf(token);
    }),
    checkToken: remote(checkToken),
    costs: remote((plan) => costsOf(ledger.fee, plan)),
    checkPayee: remote((address) => void checkAddress(address)),
    tip: remote(() => ({ ticks: ledger.time, stale: false })),
    deposits: remote((escrow) => ({ found: depositsOf(ledger, escrow) })),
    holdsCoins: remote((queries) => queries.map((query) => holdsCoins(ledger, query))),
    digest: (escrow, deposit) => claimDigest(id, scriptOf(escrow), deposit.id),
    requiredPayment: remote((escrow, step, deposits) => {
      const required = requiredPayment(ledger, escrow, step, deposits);
      if (required && step === 'lock' && escrow.token) checkToken(escrow.token);
      return required;
    }),
    prepare: remote((escrow, transfer, terms) => prepare(backend, escrow, transfer, terms)),
    broadcast: remote(broadcast),
  };
}
