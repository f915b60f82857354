// Gives the members of a new roster the revocation orders, enrolments and charges of the old one, before they
// acknowledge it. docs/security.md has the argument.

import { hasRevocable } from '@quorate/sdk/internal/protocol';
import { hasCode, toHex } from '@quorate/sdk/internal/runtime';

import { ceremonyFailed, invalid } from '../errors.js';
import type { Mesh } from '../mesh/mesh.js';
import { PeerRpc, type RpcHandler } from '../mesh/peer-rpc.js';
import { agreedBy, type Report } from '../records/agreement.js';
import {
  MAX_ENTRIES,
  RECORDS,
  type Answer,
  type Question,
  type RecordsRpc,
} from '../records/messages.js';
import { agreedDebits } from '../records/usage.js';
import { BEHIND } from '../revocation/accounts.js';
import { REVOCATION, type RevocationRpc } from '../revocation/messages.js';
import { Orders } from '../revocation/orders.js';
import type { Sql } from '../store/driver.js';
import { listBound, readBindings, takeOverBindings } from '../store/enrolments.js';
import { copyCharges, listCharges, readDebits, unknownTickets } from '../store/meters.js';
import { pause } from '../store/pause.js';
import { readState, writeState } from '../store/revocation-state.js';
import { isBehind } from '../store/revocations.js';
import type { Store } from '../store/store.js';
import type { Thread } from '../threads/thread.js';
import { signingKey } from '../types/card.js';
import { dealtBinding } from './dealt-bindings.js';
import type { Plan } from './proposal.js';
import { quorumsOf, type Quorums } from './quorums.js';

/** In milliseconds. A dealer's store may be busy, and no wallet waits. */
const ANSWER_TIMEOUT = 30_000;

interface HandoverTerms extends Pick<Quorums, 'quorum' | 'holders'> {
  /** The dealers, by their numbers among the participants. */
  dealers: number[];
  /** The parent's. */
  threshold: number;
  /** Whether an enrolment took every member of the parent. */
  isUnanimous: boolean;
  /** Whether the dealers take records over too, as they must if the quorums change. */
  isMutual: boolean;
  /** If the parent has a revocable type: its BBS key, and who takes part. */
  orders?: { committee: string; participants: number; hasAllMembers: boolean } | undefined;
}

interface HandoverContext {
  store: Store;
  firstThread: Thread;
  mesh: Mesh;
  /** This node's number among the participants. */
  self: number;
  /** The parent's digest. */
  committee: string;
  /** In Unix milliseconds. */
  deadline: number;
  onFailure: (error: unknown) => void;
}

/** Gives nothing if the quorums stay the same and every member deals. */
export async function termsOfHandover(plan: Plan): Promise<HandoverTerms | undefined> {
  const { parent, dealers = [], issuers, threshold } = plan.proposal;
  if (!parent) return undefined;
  const old = parent.issuers.map(({ identity }) => signingKey(identity));
  const stays = issuers.every(({ identity }) => old.includes(signingKey(identity)));
  const isMutual = !stays || issuers.length !== old.length || threshold !== parent.threshold;
  if (!isMutual && dealers.length === old.length) return undefined;
  const keys = plan.participants.map(({ identity }) => signingKey(toHex(identity)));
  const { quorum, holders } = await quorumsOf(parent, dealers.length);
  return {
    dealers: dealers.map((dealer) => 1 + keys.indexOf(old[dealer - 1] as string)),
    threshold: parent.threshold,
    quorum,
    holders: Math.max(1, holders),
    isUnanimous: quorum === old.length,
    isMutual,
    orders: hasRevocable(parent)
      ? {
          committee: parent.keys.bbs.publicKey,
          participants: keys.length,
          hasAllMembers: old.every((key) => keys.includes(key)),
        }
      : undefined,
  };
}

/** New members would take a dealer's orders for all that there are. */
export async function expectFitToDeal(
  store: Store,
  { dealers, orders }: HandoverTerms,
  self: number,
): Promise<void> {
  if (!orders || orders.hasAllMembers || !dealers.includes(self)) return;
  if (isBehind((await store.read((sql) => readState(sql, 'merged'))).merged)) throw invalid(BEHIND);
}

export class Handover {
  readonly #peers: RecordsRpc;
  readonly #revocation: { orders: Orders; peers: RevocationRpc } | undefined;
  #paused: Promise<void> | undefined;

  /** A dealer answers from now on. Call it before the mesh starts. */
  constructor(
    private readonly terms: HandoverTerms,
    private readonly context: HandoverContext,
  ) {
    const { mesh, onFailure } = context;
    this.#peers = new PeerRpc(mesh, RECORDS, { answer: this.#answer.bind(this) }, onFailure);
    if (!terms.orders) return;
    const orders = new Orders(context, terms.orders.committee);
    const handler: RpcHandler<typeof REVOCATION> = {
      answer: async (question, channel) => {
        if (this.#deals) await this.#pause();
        return question.type === 'sign' ? undefined : orders.answer(question, channel);
      },
    };
    this.#revocation = { orders, peers: new PeerRpc(mesh, REVOCATION, handler, onFailure) };
  }

  get #deals(): boolean {
    return this.terms.dealers.includes(this.context.self);
  }

  async receive(signal: AbortSignal): Promise<void> {
    await this.#mergeOrders(signal);
    if (this.#deals && !this.terms.isMutual) return;
    const copied = new Set<string>();
    for (const dealer of this.terms.dealers) {
      for (let after: string | undefined = ''; after !== undefined;) {
        this.#expectTime(signal);
        const page: string[] = await this.#ask(dealer, { type: 'bound', after });
        await this.#copyBindings(page.filter((key) => !copied.has(key)));
        for (const key of page) copied.add(key);
        after = page.at(-1);
      }
      for (let after: [string, number] | undefined = ['', 0]; after;) {
        this.#expectTime(signal);
        const page: Answer<{ type: 'charges' }> = await this.#ask(dealer, {
          type: 'charges',
          after,
        });
        await this.#copyCharges(page.map(({ ticket }) => ticket));
        const last = page.at(-1);
        after = last && [last.meter, last.serial];
      }
    }
  }

  /** Orders are signed, so one participant's word is enough, and each one's is needed. */
  async #mergeOrders(signal: AbortSignal): Promise<void> {
    if (!this.#revocation) return;
    const [{ orders, peers }, { mesh, self, deadline }] = [this.#revocation, this.context];
    const late = AbortSignal.timeout(Math.max(1, Math.ceil(deadline - Date.now())));
    for (let peer = 1; peer <= (this.terms.orders?.participants ?? 0); peer++) {
      if (peer === self) continue;
      const channel = mesh.channel(peer);
      if (!channel) throw notHandedOver(peer);
      await orders.pull(peers, channel, AbortSignal.any([signal, late])).catch((error: unknown) => {
        if (late.aborted || signal.aborted) throw outOfTime();
        throw hasCode(error, 'unreachable') || hasCode(error, 'misbehaviour')
          ? notHandedOver(peer)
          : error;
      });
    }
    // A newcomer's week begins now, although it may learn of the new epoch much later.
    await this.context.store.write(async (sql) => {
      if ((await readState(sql, 'merged')).merged === undefined)
        await writeState(sql, 'merged', Date.now());
    });
  }

  async #copyBindings(accounts: string[]): Promise<void> {
    if (accounts.length === 0) return;
    const quorums = { ...this.terms, isIndispensable: this.#deals && this.terms.isUnanimous };
    const asked = new Set(accounts);
    const live = (await this.#askAll({ type: 'bindings', accounts })).filter(
      ([, { account, ended }]) => asked.has(account) && !ended,
    );
    await this.context.store.write(async (sql) => {
      const held = new Map(
        (await readBindings(sql, accounts, Date.now())).map((own) => [own.account, own]),
      );
      const changed = agreedBy(live, ({ account }) => account).flatMap(
        (reports) => dealtBinding(reports, held.get(reports[0].account), quorums) ?? [],
      );
      await takeOverBindings(sql, changed);
    });
  }

  async #copyCharges(listed: string[]): Promise<void> {
    const { store } = this.context;
    const tickets = await store.read((sql) => unknownTickets(sql, listed));
    if (tickets.length === 0) return;
    const reports = await this.#askAll({ type: 'debits', tickets });
    await store.write((sql) => copyCharges(sql, agreedDebits(reports, this.terms.threshold)));
  }

  async #askAll<Q extends Extract<Question, { type: 'bindings' | 'debits' }>>(
    question: Q,
  ): Promise<Report<Answer<Q>[number]>[]> {
    const given = this.terms.dealers.map(async (dealer) => {
      const entries: readonly Answer<Q>[number][] = await this.#ask(dealer, question);
      return entries.map((entry) => [dealer, entry] as const);
    });
    return (await Promise.all(given)).flat();
  }

  /** Silence must not pass for a dealer that has no record. */
  async #ask<Q extends Question>(dealer: number, question: Q): Promise<Answer<Q>> {
    const { mesh, self } = this.context;
    const channel = mesh.channel(dealer);
    const answer = await (dealer === self
      ? this.#answer(question)
      : channel && this.#peers.ask(channel, question, ANSWER_TIMEOUT));
    if (answer) return answer as Answer<Q>;
    throw notHandedOver(dealer);
  }

  async #answer(question: Question): Promise<Answer<Question> | undefined> {
    if (!this.#deals) return undefined;
    await this.#pause();
    return this.context.store.read((sql) => answerFrom(sql, question));
  }

  #pause(): Promise<void> {
    const { store, committee, deadline } = this.context;
    return (this.#paused ??= store.write((sql) => pause(sql, committee, deadline)));
  }

  #expectTime(signal: AbortSignal): void {
    if (signal.aborted || Date.now() >= this.context.deadline) throw outOfTime();
  }
}

function notHandedOver(issuer: number): Error {
  const message = `Resharing failed: issuer ${issuer} did not hand over its enrolments, quotas and revocations. Start again on all issuers.`;
  return ceremonyFailed(message, { issuers: [issuer] });
}

function outOfTime(): Error {
  return ceremonyFailed(
    'Resharing ended before all enrolments, quotas and revocations were handed over. Start again, with a longer time-out.',
  );
}

async function answerFrom(sql: Sql, question: Question): Promise<Answer<Question> | undefined> {
  switch (question.type) {
    case 'bound':
      return listBound(sql, question.after, MAX_ENTRIES);
    case 'bindings':
      return readBindings(sql, question.accounts, Date.now());
    case 'charges':
      return listCharges(sql, question.after, MAX_ENTRIES);
    case 'debits':
      return readDebits(sql, question.tickets);
    case 'meter':
      return undefined;
  }
}
