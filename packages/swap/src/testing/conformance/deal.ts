// One escrow, taken through a driver as the engine would take it.

import { secp256k1 } from '@noble/curves/secp256k1.js';
import * as adaptor from '@quorate/sdk/adaptor';

import { most } from '../../chains/bigint.js';
import type { Chain, Deposit, Escrow, FeeTerms, PaidStep } from '../../chains/driver.js';
import type { RequiredPayment, Transaction, Transfer } from '../../chains/driver.js';
import { must, mustBeJson, mustEqual } from './assert.js';
import type { DriverHarness } from './harness.js';

/** More rounds than any step takes, such as gas, a token, an approval and a lock. */
const MAX_ROUNDS = 6;
const CONTEXT = new TextEncoder().encode('quorate-driver-check');

export interface DealOptions {
  token?: string | undefined;
  hasAdvance?: boolean;
}

type Keys = Record<'funder' | 'claimer' | 'account', ReturnType<typeof secp256k1.keygen>>;

export class Deal {
  /** What the user's wallet has paid, for each step. */
  readonly paid: (RequiredPayment & { step: PaidStep })[] = [];
  /** The last transaction of each transfer, as it would come back from the store. */
  readonly #sent = new Map<string, Transaction>();

  private constructor(
    readonly harness: DriverHarness,
    public chain: Chain,
    readonly escrow: Escrow,
    readonly keys: Keys,
    readonly payees: Record<'funder' | 'claimer', string>,
  ) {}

  static async agree(
    harness: DriverHarness,
    { token, hasAdvance }: DealOptions = {},
  ): Promise<Deal> {
    const chain = await harness.connect();
    const asset = token === undefined ? undefined : await chain.readToken(token);
    const amount = asset
      ? 10n ** BigInt(asset.decimals)
      : most(100_000n, 100n * (await chain.minimum()));
    const costs = hasAdvance && (await chain.costs({ amount, token: asset?.token, hasAdvance }));
    const keys = {
      funder: secp256k1.keygen(),
      claimer: secp256k1.keygen(),
      account: secp256k1.keygen(),
    };
    // A chain that stamps blocks with the real time may have stood still for long.
    await harness.mine(1);
    const { ticks } = await chain.tip();
    // Longer than any check mines, or a slow machine takes.
    const seconds = Math.max(7200, 10 * (chain.confirmations + 2) * chain.pace.block);
    const escrow = {
      funder: keys.funder.publicKey,
      claimer: keys.claimer.publicKey,
      account: keys.account.publicKey,
      amount,
      token: asset?.token,
      advance: (costs && costs.claimer.deposit) || undefined,
      locktime: ticks + Math.ceil(seconds / chain.pace.tick),
      since: ticks,
    };
    const payee = async (): Promise<string> => chain.checkAddress(await harness.newAddress());
    return new Deal(harness, chain, escrow, keys, {
      funder: await payee(),
      claimer: await payee(),
    });
  }

  static async funded(harness: DriverHarness, options?: DealOptions): Promise<Deal> {
    const deal = await Deal.agree(harness, options);
    await deal.provide('claim');
    await deal.lock();
    return deal;
  }

  async deposits(): Promise<Deposit[]> {
    // A pass reads the tip first, which a driver may take as the time to refresh.
    await this.chain.tip();
    return (await this.chain.deposits(this.escrow, [...this.#sent.values()])).found;
  }

  async deposit(): Promise<Deposit> {
    const found = await this.deposits();
    const deposit = found.find(({ amount }) => amount === this.escrow.amount);
    must(
      deposit,
      `deposits() must show the deposit of ${this.escrow.amount}n, spent or not.`,
      found,
    );
    return deposit;
  }

  async required(step: PaidStep): ReturnType<Chain['requiredPayment']> {
    return this.chain.requiredPayment(this.escrow, step, await this.deposits());
  }

  /** Pays and mines all that a step asks for. */
  async provide(step: PaidStep): Promise<void> {
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const required = await this.required(step);
      if (!required) return;
      if (required !== 'pending') await this.pay(step, required);
      await this.harness.mine(1);
    }
    must(false, `requiredPayment() must stop asking for the ${step} once it is paid.`, this.paid);
  }

  async pay(step: PaidStep, required: RequiredPayment): Promise<void> {
    const { purpose, address, amount, token, uri } = required;
    const isWhole =
      ['escrow', 'gas'].includes(purpose) &&
      typeof amount === 'bigint' &&
      amount > 0n &&
      typeof uri === 'string';
    must(isWhole, 'requiredPayment() must give a purpose, a positive amount and a uri.', required);
    this.paid.push({ ...required, step });
    await this.harness.pay(address, amount, token);
  }

  /** Ends with the deposit in the newest block. */
  async lock(): Promise<void> {
    await this.provide('lock');
    for (let round = 0; round < MAX_ROUNDS; round++) {
      if ((await this.deposits()).some(({ amount }) => amount === this.escrow.amount)) return;
      if (!(await this.send(this.transfer('lock')))) break;
      await this.harness.mine(1);
    }
    await this.deposit();
  }

  transfer(kind: 'lock' | 'advance'): Transfer {
    return { kind, accountKey: this.keys.account.secretKey };
  }

  async refund(deposit?: Deposit): Promise<Transfer> {
    const [funderKey, accountKey] = [this.keys.funder.secretKey, this.keys.account.secretKey];
    deposit ??= await this.deposit();
    return { kind: 'refund', deposit, funderKey, accountKey, to: this.payees.funder };
  }

  /** A claim with an adapted pre-signature, and whether a signature gives its witness away. */
  async claim({
    signer = this.keys.funder,
    digest,
  }: { signer?: Keys['funder']; digest?: Uint8Array } = {}): Promise<{
    transfer: Transfer & { kind: 'claim' };
    reveals: (signature: Uint8Array | undefined) => Promise<boolean>;
  }> {
    const deposit = await this.deposit();
    digest ??= this.chain.digest(this.escrow, deposit);
    must(digest?.length === 32, 'digest() must give 32 bytes.', digest);
    const [{ publicKey, secretKey }, context] = [signer, CONTEXT];
    const { witness, statement } = await adaptor.createStatement({ context });
    const binding = await adaptor.bind({ statement, witness, publicKey, context });
    const lock = await adaptor.check({ statement, binding, publicKey, context });
    const preSignature = await adaptor.preSign({ lock, secretKey, digest });
    const signed = await adaptor.adaptRecoverable({ lock, digest, preSignature, witness });
    const [claimerKey, to] = [this.keys.claimer.secretKey, this.payees.claimer];
    return {
      transfer: { kind: 'claim', deposit, claimerKey, to, ...signed },
      reveals: async (signature) =>
        signature !== undefined &&
        adaptor.extract({ lock, preSignature, signature }).then(
          () => true,
          () => false,
        ),
    };
  }

  async prepare(
    transfer: Transfer,
    terms: Partial<FeeTerms> = {},
  ): Promise<Transaction | undefined> {
    const name = this.#nameOf(transfer);
    const [tip, previous] = [await this.chain.tip(), this.#sent.get(name)];
    const all = { tip, previous, secondsLeft: Infinity, ...terms };
    const transaction = await this.chain.prepare(this.escrow, transfer, all);
    if (!transaction) return undefined;
    mustBeJson(transaction, `The transaction of a ${transfer.kind}`);
    const { id, raw } = transaction;
    const isWhole = typeof id === 'string' && id !== '' && /^(0x)?([0-9a-f]{2})+$/i.test(raw);
    must(isWhole, 'A transaction must have an id, and raw in hex.', transaction);
    this.#sent.set(name, JSON.parse(JSON.stringify(transaction)) as Transaction);
    return this.#sent.get(name);
  }

  async send(transfer: Transfer, terms?: Partial<FeeTerms>): Promise<Transaction | undefined> {
    const transaction = await this.prepare(transfer, terms);
    if (transaction) await this.chain.broadcast(transaction);
    return transaction;
  }

  /** For what must not succeed. A driver may refuse it at any step. */
  async attempt(transfer: Transfer): Promise<void> {
    await this.send(transfer).catch(() => undefined);
    this.#sent.delete(this.#nameOf(transfer));
    await this.harness.mine(1);
  }

  /** Sends a claim or refund, and ends with it in the newest block. */
  async payOut(transfer: Transfer & { deposit?: Deposit }): Promise<void> {
    const { kind, deposit } = transfer;
    await this.provide(kind as PaidStep);
    must(await this.send(transfer), `prepare() must give the ${kind} that is due.`);
    await this.harness.mine(1);
    const { spend } = (await this.deposits()).find(({ id }) => id === deposit?.id) ?? {};
    const rule = `deposits() must show a ${kind} that is in the newest block.`;
    mustEqual({ kind: spend?.kind, depth: spend?.depth }, { kind, depth: 1 }, rule);
  }

  /** Empties a party's account, and gives what its address then holds of the escrow's asset. */
  async sweep(holder: 'funder' | 'claimer'): Promise<bigint> {
    const { secretKey: key } = this.keys[holder === 'funder' ? 'account' : 'claimer'];
    const transfer = { kind: 'sweep', key, to: this.payees[holder] } as const;
    const { confirmations } = this.chain;
    for (let round = 0; round < MAX_ROUNDS; round++) {
      if (this.escrow.token) await this.provide(`${holder}-sweep`);
      if (!(await this.send(transfer))) return this.harness.balance(transfer.to, this.escrow.token);
      await this.harness.mine(1);
      if (confirmations === 1) continue;
      must(await this.prepare(transfer), 'prepare() must give a sweep until it is final.');
      await this.harness.mine(confirmations - 1);
    }
    throw new Error('prepare() must give no sweep once the account is empty for good.');
  }

  async holds(holder: 'funder' | 'claimer', except?: string): Promise<boolean | undefined> {
    await this.chain.tip();
    return (await this.chain.holdsCoins([{ escrow: this.escrow, holder, except }]))[0];
  }

  #nameOf(transfer: Transfer): string {
    if ('deposit' in transfer) return `${transfer.kind} ${transfer.deposit.id}`;
    return transfer.kind === 'sweep' ? `sweep ${transfer.to}` : transfer.kind;
  }
}
