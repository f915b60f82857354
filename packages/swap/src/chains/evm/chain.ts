import { abortable, expectAbortable } from '@quorate/sdk/internal/runtime';
import type { Address } from 'viem';

import { invalid } from '../../common/errors.js';
import type { Asset, Chain, Costs, EscrowPlan } from '../driver.js';
import { readAddress } from './address.js';
import { holdsCoins, QUERIES_PER_REQUEST } from './balances.js';
import { Contract, kindOf, type Kind } from './contract.js';
import { PriceList } from './costs.js';
import { DepositReader } from './deposit.js';
import { Dust } from './dust.js';
import { costOf, FeeEstimator } from './fees.js';
import { Finality } from './finality.js';
import { GasEstimator } from './gas.js';
import { Node } from './node.js';
import { settingsOf, withoutPassword, type EvmOptions } from './options.js';
import { checkPayee } from './payee.js';
import { Planner } from './plan.js';
import { PaymentPlanner } from './required-payment.js';
import { Sender } from './sender.js';
import { describeToken } from './token.js';
import { TokenChecker } from './token-check.js';

/** What a deposit for fees reckons with while a token cannot be measured, as when it is paused. */
const GUESSED_TOKEN_GAS = 100_000n;
/** An escrow must hold this many times what a claim and a sweep cost. */
const MINIMUM_IN_FEES = 10n;

/**
 * An EVM chain, for swaps of its own coin and of ERC-20 tokens. Each escrow is a contract of its own, so nothing
 * needs to be deployed beforehand.
 *
 * @throws `invalid-argument`
 */
export function evm(options: EvmOptions): Chain {
  const settings = settingsOf(options);
  const { chainId, endpoint, symbol, confirmations, blockTime, maxTipAge, mainnet } = settings;
  const node = new Node(settings);
  const feesFor = (kind: Kind): FeeEstimator =>
    new FeeEstimator(node, new GasEstimator(node, chainId, kind));
  const fees = { plain: feesFor('plain'), coin: feesFor('coin'), token: feesFor('token') };
  const dust = new Dust(fees.plain);
  const finality = new Finality(node, settings);
  const reader = new DepositReader(node, finality);
  const tokens = new TokenChecker(node);
  const id = `eip155:${chainId}`;
  const read = (text: string): Address => readAddress(text, chainId);

  const minimum = async (): Promise<bigint> => {
    // It is asked before an offer, an acceptance and a first claim, none of which may go on then.
    await finality.expectTimely();
    const [claim, sweep] = await Promise.all([
      fees.plain.quote('claim'),
      fees.plain.quote('sweep'),
    ]);
    return MINIMUM_IN_FEES * (costOf(claim) + costOf(sweep));
  };
  const readToken = async (text: string): Promise<Asset & { token: string }> => {
    const token = read(text);
    return { chain: id, token, ...(await describeToken(node, token)) };
  };
  const costs = async ({ token: text, amount, hasAdvance }: EscrowPlan): Promise<Costs> => {
    const token = text === undefined ? undefined : read(text);
    const gas = token ? await tokens.checkRecently(token, amount) : 0n;
    return new PriceList(fees[kindOf(token, hasAdvance)], token, () => Promise.resolve(gas)).costs(
      hasAdvance,
    );
  };
  const paymentsFor = (contract: Contract): PaymentPlanner => {
    const { kind, token, amount } = contract;
    const tokenGas = (): Promise<bigint> =>
      tokens.checkRecently(token as Address, amount).catch(() => GUESSED_TOKEN_GAS);
    return new PaymentPlanner(
      chainId,
      node,
      tokens,
      contract,
      new PriceList(fees[kind], token, tokenGas),
    );
  };
  const senderFor = (kind: Kind): Sender =>
    new Sender(settings, node, new Planner(chainId, node, fees[kind], dust), finality);

  const driver: Chain = {
    id,
    symbol,
    decimals: 18,
    mainnet,
    confirmations,
    pace: { block: blockTime, tick: 1, drift: 1, finality: settings.finality ?? 0 },
    source: {
      kind: 'evm',
      chainId,
      ...(endpoint instanceof URL && { url: withoutPassword(endpoint) }),
      ...(options.testnet && { testnet: true }),
      symbol,
      confirmations,
      blockTime,
      ...(Number.isFinite(maxTipAge) && { maxTipAge }),
    },
    canAdvance: true,
    queriesPerRequest: QUERIES_PER_REQUEST,
    checkAddress: read,
    checkPayee: (text) => node.guard(() => checkPayee(node, read(text))),
    async readToken(token, options = {}) {
      const { signal } = expectAbortable(options);
      return abortable(
        node.guard(() => readToken(token)),
        signal,
      );
    },
    async checkToken(token, amount, payee) {
      if (read(token) === read(payee))
        throw invalid(`Tokens sent to their own contract, ${read(token)}, would be lost.`);
      await node.guard(() => tokens.check(read(token), amount, read(payee)));
    },
    costs: (plan) => node.guard(() => costs(plan)),
    async minimum(options = {}) {
      const { signal } = expectAbortable(options);
      return abortable(node.guard(minimum), signal);
    },
    async tip() {
      const { timestamp } = await node.guard(() => node.head(), { recheck: true });
      return { ticks: timestamp, stale: Date.now() / 1000 - timestamp > maxTipAge };
    },
    async deposits(escrow, sent = []) {
      const deposit = await node.guard(() => reader.read(new Contract(escrow), sent));
      return { found: deposit ? [deposit] : [] };
    },
    holdsCoins: (queries) => node.guard(() => holdsCoins({ node, dust }, queries)),
    digest: (escrow) => new Contract(escrow).digest(chainId),
    requiredPayment: (escrow, step, [deposit]) =>
      node.guard(() => paymentsFor(new Contract(escrow)).required(step, deposit)),
    prepare: (escrow, transfer, terms) =>
      node.guard(() => {
        const contract = new Contract(escrow);
        return senderFor(contract.kind).prepare(contract, transfer, terms);
      }),
    broadcast: (transaction) => node.guard(() => senderFor('plain').broadcast(transaction)),
  };
  return driver;
}
