import type { AbortOptions } from '@quorate/sdk';
import { abortable, expectAbortable, expectOptions, toHex } from '@quorate/sdk/internal/runtime';

import { failure, invalid } from '../../common/errors.js';
import { decimalOf } from '../amount.js';
import { most } from '../bigint.js';
import type {
  BalanceQuery,
  Chain,
  ChainSource,
  Costs,
  Deposit,
  Deposits,
  Escrow,
  FeeTerms,
  PaidStep,
  RequiredPayment,
  Tip,
  Transaction,
  Transfer,
} from '../driver.js';
import { withWarning } from '../warning.js';
import { addressOf, bareAddress, scriptOf } from './address.js';
import type { Backend, BackendDriver, Client, Watched } from './backend.js';
import { depositsOf, ownPayout, prunedDeposit } from './deposits.js';
import { claimDigest, outputScript, signPayout, sizeOf } from './escrow.js';
import { FeeEstimator, type Quote } from './fee-estimator.js';
import { feeFor, isAffordable, rateFor } from './fees.js';
import { BITCOIN, BITCOIN_NETWORKS, LITECOIN, LITECOIN_NETWORKS } from './networks.js';
import type { BitcoinNetwork, Coin, LitecoinNetwork, Network } from './networks.js';

const DRIFT = 1.5;
/** An escrow holds at least so many times the fee of its claim, and the least deposit. */
const WORTHWHILE = 10n;
const LONGEST_SCRIPT = 34;
/** The virtual bytes of a wallet's payment with one input and change. */
const PAYMENT_SIZE = 153;
/** For so many milliseconds a height is remembered. */
const HEIGHT_LIFE = 1_800_000;

/** The options of `bitcoin` and `litecoin`. */
export interface ChainOptions<Name> {
  network: Name;
  backend: Backend;
  /**
   * The depth at which a transaction is final. Unless given, it is 3 on Bitcoin, 24 on Litecoin's
   * mainnet and 12 on its other networks.
   */
  confirmations?: number | undefined;
  /**
   * The age of the newest block, in seconds, from which the back end counts as lagging: two hours
   * on Bitcoin and one on Litecoin unless given, and none on regtest.
   */
  maxTipAge?: number | undefined;
}

/** A Bitcoin network, with an id such as `bitcoin:signet`. */
export function bitcoin(options: ChainOptions<BitcoinNetwork>): Chain {
  return new UtxoChain(BITCOIN, BITCOIN_NETWORKS, options);
}

/** A Litecoin network, with an id such as `litecoin:testnet`. */
export function litecoin(options: ChainOptions<LitecoinNetwork>): Chain {
  return new UtxoChain(LITECOIN, LITECOIN_NETWORKS, options);
}

class UtxoChain implements Chain {
  readonly id: string;
  readonly symbol: string;
  readonly decimals = 8;
  readonly mainnet: boolean;
  readonly confirmations: number;
  readonly pace: Chain['pace'];
  readonly canAdvance = false;
  readonly queriesPerRequest: number;
  readonly source: ChainSource;
  readonly #coin: Coin;
  readonly #network: Network;
  readonly #client: Client;
  readonly #estimator: FeeEstimator;
  readonly #maxTipAge: number | undefined;
  #highest = { height: 0, at: 0 };

  constructor(coin: Coin, networks: Record<string, Network>, options: ChainOptions<string>) {
    const {
      network,
      confirmations = networks[network]?.confirmations ?? coin.confirmations,
      maxTipAge = network === 'regtest' ? undefined : coin.maxTipAge,
    } = expectOptions(options, 'options', ['network', 'backend', 'confirmations', 'maxTipAge']);
    const backend = options.backend as BackendDriver;
    const names = Object.keys(networks);
    if (!names.includes(network)) throw invalid(`network must be one of ${names.join(', ')}.`);
    if (typeof backend?.connect !== 'function')
      throw invalid('backend must come from esplora() or nodeRpc().');
    for (const [name, value] of Object.entries({ confirmations, maxTipAge: maxTipAge ?? 1 }))
      if (!Number.isSafeInteger(value) || value < 1)
        throw invalid(`${name} must be a whole number above 0.`);

    this.id = `${coin.kind}:${network}`;
    this.symbol = coin.symbol;
    this.mainnet = network === 'mainnet';
    this.confirmations = confirmations;
    this.pace = { block: coin.blockSeconds, tick: coin.blockSeconds, drift: DRIFT };
    this.queriesPerRequest = backend.escrowsPerRequest;
    this.source = {
      kind: coin.kind,
      network,
      backend: backend.source,
      confirmations,
      ...(maxTipAge !== undefined && { maxTipAge }),
    };
    this.#coin = coin;
    this.#network = networks[network] as Network;
    this.#maxTipAge = maxTipAge;
    this.#client = backend.connect({
      chain: this.id,
      genesis: this.#network.genesis,
      leastDeposit: coin.leastDeposit,
      isStale: (height, time) => this.#isStale(height, time),
    });
    this.#estimator = new FeeEstimator(this.#client, network);
  }

  checkAddress(address: string): string {
    return addressOf(this.#scriptOf(address), this.#network);
  }

  checkPayee(): Promise<void> {
    return Promise.resolve();
  }

  async minimum(options: AbortOptions = {}): Promise<bigint> {
    const { signal } = expectAbortable(options);
    const feeOf = await abortable(this.#pricing(), signal);
    return WORTHWHILE * most(feeOf(sizeOf('claim', LONGEST_SCRIPT)), this.#coin.leastDeposit);
  }

  readToken(): Promise<never> {
    return Promise.reject(invalid(`${this.id} has no tokens.`));
  }

  checkToken(): Promise<never> {
    return this.readToken();
  }

  /** A claim or refund pays its fee out of the escrow, so nothing is deposited. */
  async costs(): Promise<Costs> {
    const feeOf = await this.#pricing();
    return {
      funder: { fee: 0n, deposit: 0n, sending: feeOf(PAYMENT_SIZE) },
      claimer: { fee: feeOf(sizeOf('claim', LONGEST_SCRIPT)), deposit: 0n, sending: 0n },
      refund: feeOf(sizeOf('refund', LONGEST_SCRIPT)),
    };
  }

  tip(): Promise<Tip> {
    this.#estimator.expire();
    return this.#client.tip();
  }

  /**
   * A pruned node may have lost a deposit together with its spend, and then `gap` says so. `sent`
   * are the swap's own transactions, by which such a deposit can often still be accounted for.
   */
  async deposits(escrow: Escrow, sent: readonly Transaction[] = []): Promise<Deposits> {
    const history = await this.#client.history(this.#watched(escrow));
    const found = depositsOf(escrow, history);
    if (!history.gap) return { found };
    for (const payout of sent.flatMap((transaction) => ownPayout(escrow, transaction) ?? [])) {
      if (found.some(({ id }) => id === payout.spending.outpoint)) continue;
      const depth = await this.#client.depthOf?.(payout.id);
      if (depth) found.push(prunedDeposit(escrow, payout.spending, depth, payout.amount));
    }
    const isWhole = found.some(({ amount }) => amount === escrow.amount);
    return isWhole ? { found } : { found, gap: history.gap };
  }

  async holdsCoins(queries: readonly BalanceQuery[]): Promise<boolean[]> {
    // A claimer's key moves nothing by itself.
    const funded = queries.filter(({ holder }) => holder === 'funder');
    const watched = funded.map(({ escrow }) => this.#watched(escrow));
    const unspent = funded.length > 0 ? await this.#client.unspent(watched) : [];
    const holding = new Set(
      funded.filter(({ except }, k) => unspent[k]?.some(({ outpoint }) => outpoint !== except)),
    );
    return queries.map((query) => holding.has(query));
  }

  digest(escrow: Escrow, deposit: Deposit): Uint8Array {
    return claimDigest(escrow, deposit);
  }

  requiredPayment(
    escrow: Escrow,
    step: PaidStep,
    deposits: readonly Deposit[],
  ): Promise<RequiredPayment | undefined> {
    if (step !== 'lock' || deposits.some(({ amount }) => amount === escrow.amount))
      return Promise.resolve(undefined);
    const address = addressOf(outputScript(escrow), this.#network);
    const { amount } = escrow;
    const uri = `${this.#coin.kind}:${address}?amount=${decimalOf(amount, this.decimals)}`;
    return Promise.resolve({ purpose: 'escrow', address, amount, uri });
  }

  async prepare(
    escrow: Escrow,
    transfer: Transfer,
    { tip, secondsLeft, previous, isFirstClaim }: FeeTerms,
  ): Promise<Transaction | undefined> {
    if (!('deposit' in transfer)) return undefined;
    const { amount, spend } = transfer.deposit;
    if (spend && spend.depth > 0) return undefined;
    const to = this.#scriptOf(transfer.to);
    // Once a block, or two engines would bid the coins away between two blocks.
    const outbid =
      spend !== undefined && spend.kind !== transfer.kind && previous?.outbidAt !== tip.ticks;
    const last = previous && {
      fee: BigInt(previous.fee ?? 0),
      waited: tip.ticks - Number(previous.height),
    };
    const quote = await this.#estimator.quote();
    const situation = {
      amount,
      size: sizeOf(transfer.kind, to.length),
      fees: quote.fees,
      isGuess: quote.doubt !== undefined,
      blocksLeft: secondsLeft / (this.pace.block * DRIFT),
      previous: last,
      pendingFee: spend?.fee,
      outbid,
    };
    if (isFirstClaim) this.#checkKnown(quote);
    if (isFirstClaim && !isAffordable(this.#coin, situation))
      throw failure(
        `Fees on ${this.id} are more than the claim can pay. It waits for them to fall.`,
      );
    const fee = feeFor(this.#coin, situation);
    const warning =
      quote.doubt &&
      `The fee of a ${transfer.kind} on ${this.id} is a guess, so it may confirm late. ${quote.doubt}`;
    // One that no node shows, and that pays an address which was replaced since, is signed anew.
    const isOutdated = !spend && previous?.raw.includes(toHex(to)) === false;
    if (previous && fee === last?.fee && !isOutdated) return withWarning(previous, warning);
    const outbidAt = outbid ? tip.ticks : (previous?.outbidAt ?? -1);
    const signed = signPayout(escrow, transfer, to, fee);
    return withWarning({ ...signed, fee: String(fee), height: tip.ticks, outbidAt }, warning);
  }

  broadcast({ raw }: Transaction): Promise<void> {
    return this.#client.broadcast(raw);
  }

  /** Gives the present fee for each size. */
  async #pricing(): Promise<(size: number) => bigint> {
    this.#estimator.expire();
    const quote = await this.#estimator.quote();
    this.#checkKnown(quote);
    const rate = rateFor(this.#coin, quote.fees, 6);
    return (size) => BigInt(Math.ceil(rate * size));
  }

  #scriptOf(address: string): Uint8Array {
    return scriptOf(bareAddress(address, this.#coin.kind), this.#network, this.id);
  }

  #watched(escrow: Escrow): Watched {
    const [script, { since, locktime }] = [outputScript(escrow), escrow];
    return { script: toHex(script), address: addressOf(script, this.#network), since, locktime };
  }

  #checkKnown({ isEnough, doubt }: Quote): void {
    if (!isEnough) throw failure(`Fees on ${this.id} cannot be learnt. ${doubt}`);
  }

  /** A height is forgotten in the end, so that one false reading does not stop swaps for good. */
  #isStale(height: number, time: number): boolean {
    const at = performance.now();
    if (height >= this.#highest.height || at > this.#highest.at + HEIGHT_LIFE)
      this.#highest = { height, at };
    return (
      height < this.#highest.height || Date.now() / 1000 - time > (this.#maxTipAge ?? Infinity)
    );
  }
}
