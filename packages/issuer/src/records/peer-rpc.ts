// Questions and notices to the linked members. A peer that is silent or makes no sense is left out.

import { Topic, type Channel } from '../mesh/channel.js';
import type { Mesh } from '../mesh/mesh.js';
import type { Report } from './agreement.js';
import {
  readAnswer,
  readMessage,
  type Answer,
  type Message,
  type Notice,
  type Question,
} from './messages.js';

const ANSWER_TIMEOUT = 2_000;
/** One more from the same channel gets no answer. */
const MAX_OPEN_QUESTIONS = 2048;

export interface RpcHandler {
  answer(question: Question): Promise<Answer<Question> | undefined>;
  onNotice?(peer: number, notice: Notice): Promise<void>;
}

interface PeerState {
  /** Takes the answer to each of our questions, by its number. */
  waiting: Map<number, (answer: unknown) => void>;
  /** How many of the peer's messages are being worked on. */
  open: number;
  /** It has let a question time out, and has answered none since. */
  isSilent: boolean;
}

/** A member of the first release, whose heartbeats have no time, would hang up on this topic. */
function knowsRecords({ clockOffset }: Channel): boolean {
  return clockOffset !== undefined;
}

export class PeerRpc {
  readonly #states = new Map<Channel, PeerState>();
  #lastId = 0;

  constructor(
    mesh: Mesh,
    private readonly handler: RpcHandler,
    private readonly onFailure: (error: unknown) => void,
  ) {
    mesh.on('open', (channel) =>
      this.#states.set(channel, { waiting: new Map(), open: 0, isSilent: false }),
    );
    mesh.on('close', (channel) => {
      const state = this.#states.get(channel);
      this.#states.delete(channel);
      for (const take of state?.waiting.values() ?? []) take(undefined);
    });
    mesh.on('message', (channel, topic, bytes) => {
      if (topic !== Topic.records) return;
      this.#receive(channel, readMessage(bytes));
    });
  }

  /** To every replica of every linked member. */
  get channels(): Channel[] {
    return [...this.#states.keys()].filter((channel) => knowsRecords(channel));
  }

  /** How many linked members have given none of these reports. */
  countMissing(reports: readonly Report<unknown>[]): number {
    const missing = new Set(this.channels.map(({ peer }) => peer));
    for (const [member] of reports) missing.delete(member);
    return missing.size;
  }

  notify(channel: Channel, notice: Notice): void {
    this.#send(channel, { notice });
  }

  async ask<Q extends Question>(
    channel: Channel,
    question: Q,
    timeout = ANSWER_TIMEOUT,
  ): Promise<Answer<Q> | undefined> {
    const state = this.#states.get(channel);
    if (!state || !knowsRecords(channel)) return undefined;
    const id = ++this.#lastId;
    const answer = await new Promise((resolve) => {
      const timer = setTimeout(() => ((state.isSilent = true), resolve(undefined)), timeout);
      state.waiting.set(id, (given) => (clearTimeout(timer), resolve(given)));
      this.#send(channel, { id, question });
    }).finally(() => state.waiting.delete(id));
    return readAnswer(question, answer);
  }

  /** Gives each answer with the number of the member that gave it. */
  async askAll<Q extends Question>(question: Q): Promise<Report<Answer<Q>>[]> {
    const reports: Report<Answer<Q>>[] = [];
    const awaited = this.channels.map(async (channel) => {
      const asked = this.ask(channel, question).then((answer) => {
        if (answer) reports.push([channel.peer, answer]);
      });
      // A member that has gone quiet must not slow down every request.
      if (!this.#states.get(channel)?.isSilent) await asked;
    });
    await Promise.all(awaited);
    return [...reports];
  }

  #receive(channel: Channel, received: Message): void {
    const state = this.#states.get(channel);
    if (!state) return;
    if ('answer' in received) {
      state.isSilent = false;
      return state.waiting.get(received.id)?.(received.answer);
    }
    if (state.open >= MAX_OPEN_QUESTIONS) return;
    state.open++;
    void this.#serve(channel, received)
      .catch(this.onFailure)
      .finally(() => state.open--);
  }

  async #serve(channel: Channel, received: Exclude<Message, { answer: unknown }>): Promise<void> {
    if ('notice' in received) return this.handler.onNotice?.(channel.peer, received.notice);
    const answer = (await this.handler.answer(received.question)) ?? null;
    this.#send(channel, { id: received.id, answer });
  }

  #send(channel: Channel, sent: Message): void {
    if (knowsRecords(channel)) channel.send(Topic.records, Buffer.from(JSON.stringify(sent)));
  }
}
