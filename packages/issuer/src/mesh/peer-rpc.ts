// Questions and notices to the linked members. A peer that is silent or makes no sense is left out.

import { z } from 'zod';

import { newerRelease } from '../release.js';
import type { Channel, Topic } from './channel.js';
import type { Mesh } from './mesh.js';

const ANSWER_TIMEOUT = 2_000;
/** One more from the same channel gets no answer. */
const MAX_OPEN_QUESTIONS = 2048;

export type Report<T> = readonly [member: number, value: T];

type Kinds = z.ZodDiscriminatedUnion<readonly z.ZodObject<{ type: z.ZodLiteral<string> }>[]>;

/** The messages of one topic, which travel as JSON. */
export interface Protocol {
  topic: Topic;
  question: Kinds;
  /** By the type of question. */
  answers: Record<string, z.ZodType>;
  notice: Kinds;
}

export type QuestionOf<P extends Protocol> = z.infer<P['question']> & { type: string };
export type NoticeOf<P extends Protocol> = z.infer<P['notice']>;
export type AnswerOf<P extends Protocol, Q extends { type: string }> = z.infer<
  P['answers'][Q['type']]
>;

export interface RpcHandler<P extends Protocol> {
  answer(
    question: QuestionOf<P>,
    channel: Channel,
  ): Promise<AnswerOf<P, QuestionOf<P>> | undefined>;
  onNotice?(channel: Channel, notice: NoticeOf<P>): Promise<void>;
}

type Incoming<P extends Protocol> =
  | { id: number; question: QuestionOf<P> }
  | { notice: NoticeOf<P> };
type Message<P extends Protocol> = Incoming<P> | { id: number; answer: unknown };

interface PeerState {
  /** Takes the answer to each of our questions, by its number. */
  waiting: Map<number, (answer: unknown) => void>;
  /** How many of the peer's messages are being worked on. */
  open: number;
  /** It has let a question time out, and has answered none since. */
  isSilent: boolean;
}

/** A member of the first release, whose heartbeats have no time, would hang up on these topics. */
function takesQuestions({ clockOffset }: Channel): boolean {
  return clockOffset !== undefined;
}

function readerOf<P extends Protocol>({ question, notice }: P): (bytes: Uint8Array) => Message<P> {
  const id = z.int().min(0);
  const message = z.union([
    z.object({ id, question }),
    z.object({ id, answer: z.unknown() }),
    z.object({ notice }),
  ]);
  const types = [...question.options, ...notice.options].map(({ shape }) => shape.type.value);
  const unknown = z.object({ type: z.string().refine((type) => !types.includes(type)) });
  const newer = z.union([z.object({ question: unknown }), z.object({ notice: unknown })]);
  return (bytes) => {
    const given: unknown = JSON.parse(Buffer.from(bytes).toString());
    const { data, error } = message.safeParse(given);
    if (data) return data as Message<P>;
    throw newer.safeParse(given).success ? newerRelease('a record of an unknown type') : error;
  };
}

export class PeerRpc<P extends Protocol> {
  readonly #states = new Map<Channel, PeerState>();
  #lastId = 0;

  constructor(
    mesh: Mesh,
    private readonly protocol: P,
    private readonly handler: RpcHandler<P>,
    private readonly onFailure: (error: unknown) => void,
  ) {
    const read = readerOf(protocol);
    mesh.on('open', (channel) =>
      this.#states.set(channel, { waiting: new Map(), open: 0, isSilent: false }),
    );
    mesh.on('close', (channel) => {
      const state = this.#states.get(channel);
      this.#states.delete(channel);
      for (const take of state?.waiting.values() ?? []) take(undefined);
    });
    mesh.on('message', (channel, topic, bytes) => {
      if (topic === protocol.topic) this.#receive(channel, read(bytes));
    });
  }

  /** To every replica of every linked member. */
  get channels(): Channel[] {
    return [...this.#states.keys()].filter((channel) => takesQuestions(channel));
  }

  /** How many linked members have given none of these reports. */
  countMissing(reports: readonly Report<unknown>[]): number {
    const missing = new Set(this.channels.map(({ peer }) => peer));
    for (const [member] of reports) missing.delete(member);
    return missing.size;
  }

  notify(channel: Channel, notice: NoticeOf<P>): void {
    this.#send(channel, { notice });
  }

  async ask<Q extends QuestionOf<P>>(
    channel: Channel,
    question: Q,
    timeout = ANSWER_TIMEOUT,
  ): Promise<AnswerOf<P, Q> | undefined> {
    const state = this.#states.get(channel);
    if (!state || !takesQuestions(channel)) return undefined;
    const id = ++this.#lastId;
    const answer = await new Promise((resolve) => {
      const timer = setTimeout(() => ((state.isSilent = true), resolve(undefined)), timeout);
      state.waiting.set(id, (given) => (clearTimeout(timer), resolve(given)));
      this.#send(channel, { id, question });
    }).finally(() => state.waiting.delete(id));
    return this.protocol.answers[question.type]?.safeParse(answer).data as
      | AnswerOf<P, Q>
      | undefined;
  }

  /** Gives each answer with the number of the member that gave it. */
  async askAll<Q extends QuestionOf<P>>(question: Q): Promise<Report<AnswerOf<P, Q>>[]> {
    const reports: Report<AnswerOf<P, Q>>[] = [];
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

  #receive(channel: Channel, received: Message<P>): void {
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

  async #serve(channel: Channel, received: Incoming<P>): Promise<void> {
    if ('notice' in received) return this.handler.onNotice?.(channel, received.notice);
    const answer = (await this.handler.answer(received.question, channel)) ?? null;
    this.#send(channel, { id: received.id, answer });
  }

  #send(channel: Channel, sent: Message<P>): void {
    if (takesQuestions(channel))
      channel.send(this.protocol.topic, Buffer.from(JSON.stringify(sent)));
  }
}
