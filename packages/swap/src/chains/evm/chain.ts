import { abortable, expectAbortable } from '@quorate/sdk/internal/runtime';

import type { Chain, ChainDriver } from '../driver.js';
import { readAddress } from './address.js';
import { holdsCoins, QUERIES_PER_REQUEST } from './balances.js';
import { Contract } from './contract.js';
import { Dust } from './dust.js';
import { costOf, FeeEstimator } from './fees.js';
import { Finality } from './finality.js';
import { GasEstimator } from './gas.js';
import { Node } from './node.js';
import { settingsOf, withoutPassword, type EvmOptions } from './options.js';
import { checkPayee } from './payee.js';
import { Planner } from './plan.js';
import { feeDeposit, requiredPayment } from './required-payment.js';
import { Sender } from './sender.js';

/** An escrow must hold this many times what a claim and a sweep cost. */
const MINIMUM_IN_FEES = 10n;

/**
 * An EVM chain, for swaps of its native coin. Each escrow is a contract of its own, so nothing
 * needs to be deployed beforehand.
 *
 * @throws `invalid-argument`
 */
export function evm(options: EvmOptions): Chain {
  const settings = settingsOf(options);
  const { chainId, symbol, confirmations, blockTime, maxTipAge, mainnet } = settings;
  const node = new Node(settings);
  const gasEstimator = new GasEstimator(node, chainId);
  const fees = new FeeEstimator(node, gasEstimator);
  const dust = new Dust(fees);
  const finality = new Finality(node, settings);
  const planner = new Planner(chainId, node, gasEstimator, fees, dust);
  const sender = new Sender(settings, node, planner, finality);
  const minimum = async (): Promise<bigint> => {
    // It is asked before an offer, an acceptance and a first claim, none of which may go on then.
    await finality.expectTimely();
    const [claim, sweep] = await Promise.all([fees.quote('claim'), fees.quote('sweep')]);
    return MINIMUM_IN_FEES * (costOf(claim) + costOf(sweep));
  };
  const driver: ChainDriver = {
    id: `eip155:${chainId}`,
    symbol,
    decimals: 18,
    mainnet,
    confirmations,
    pace: { block: blockTime, tick: 1, drift: 1, finality: settings.finality ?? 0 },
    source: {
      kind: 'evm',
      chainId,
      url: withoutPassword(settings.url),
      symbol,
      confirmations,
      blockTime,
      ...(Number.isFinite(maxTipAge) && { maxTipAge }),
    },
    queriesPerRequest: QUERIES_PER_REQUEST,
    checkAddress: (text) => readAddress(text, chainId),
    checkPayee: (text) => node.guard(() => checkPayee(node, readAddress(text, chainId))),
    async minimum(options = {}) {
      const { signal } = expectAbortable(options);
      return abortable(node.guard(minimum), signal);
    },
    async tip() {
      const { timestamp } = await node.guard(() => node.head(), { recheck: true });
      return { ticks: timestamp, stale: Date.now() / 1000 - timestamp > maxTipAge };
    },
    async deposits(escrow) {
      const deposit = await node.guard(() => new Contract(escrow).deposit(node, finality));
      return { found: deposit ? [deposit] : [] };
    },
    holdsCoins: (queries) => node.guard(() => holdsCoins({ node, dust }, queries)),
    digest: (escrow) => new Contract(escrow).digest(chainId),
    requiredPayment: (escrow, step, deposits) =>
      node.guard(() => requiredPayment({ node, fees }, new Contract(escrow), step, deposits)),
    feeDeposit: (step) => node.guard(async () => feeDeposit(step, costOf(await fees.quote(step)))),
    prepare: (escrow, transfer, terms) =>
      node.guard(() => sender.prepare(new Contract(escrow), transfer, terms)),
    broadcast: (transaction) => node.guard(() => sender.broadcast(transaction)),
  };
  return driver;
}
