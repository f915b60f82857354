// Gives the members of a new roster the enrolments and charges of the old one, before they
// acknowledge it. docs/security.md has the argument.

import { toHex } from '@quorate/sdk/internal/runtime';

import { ceremonyFailed } from '../errors.js';
import type { Mesh } from '../mesh/mesh.js';
import { agreedBy, type Report } from '../records/agreement.js';
import { MAX_ENTRIES, type Answer, type Question } from '../records/messages.js';
import { PeerRpc } from '../records/peer-rpc.js';
import { agreedDebits } from '../records/usage.js';
import type { Sql } from '../store/driver.js';
import { listBound, readBindings, takeOverBindings } from '../store/enrolments.js';
import { copyCharges, listCharges, readDebits, unknownTickets } from '../store/meters.js';
import { pause } from '../store/pause.js';
import type { Store } from '../store/store.js';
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
}

interface HandoverContext {
  store: Store;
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
  };
}

export class Handover {
  readonly #peers: PeerRpc;
  #paused: Promise<void> | undefined;

  /** A dealer answers from now on. Call it before the mesh starts. */
  constructor(
    private readonly terms: HandoverTerms,
    private readonly context: HandoverContext,
  ) {
    const { mesh, onFailure } = context;
    this.#peers = new PeerRpc(mesh, { answer: (question) => this.#answer(question) }, onFailure);
  }

  get #deals(): boolean {
    return this.terms.dealers.includes(this.context.self);
  }

  async receive(signal: AbortSignal): Promise<void> {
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
    const message = `Resharing failed: issuer ${dealer} did not hand over its enrolments and quotas. Start again on all issuers.`;
    throw ceremonyFailed(message, { issuers: [dealer] });
  }

  async #answer(question: Question): Promise<Answer<Question> | undefined> {
    const { store, committee, deadline } = this.context;
    if (!this.#deals) return undefined;
    await (this.#paused ??= store.write((sql) => pause(sql, committee, deadline)));
    return store.read((sql) => answerFrom(sql, question));
  }

  #expectTime(signal: AbortSignal): void {
    if (!signal.aborted && Date.now() < this.context.deadline) return;
    const message =
      'Resharing ended before all enrolments and quotas were handed over. Start again, with a longer time-out.';
    throw ceremonyFailed(message);
  }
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
