import { QuorateError } from '../runtime/errors.js';
import type { Call } from './call.js';
import { classifyInRound, type Outcome } from './classify.js';
import type { Answer, Connection, Question } from './connection.js';
import type { Attempts } from './issue.js';
import { lagPauses } from './lag.js';

export interface Reply {
  issuer: number;
  reply: Uint8Array;
}

interface RoundOptions<T> {
  /** How many replies it takes. */
  needed: number;
  /** The result, if these replies are enough for one. */
  combine: (replies: Reply[]) => Promise<T | undefined>;
  reportsProgress?: boolean;
}

/** One issuer's part in a round. */
interface Part {
  connection: Connection;
  request: Question;
  pauses: Iterator<number, undefined>;
  tries: number;
  /** When it is asked next, by `performance.now()`. */
  due: number;
  /** Settles once `answer` is there. */
  asking?: Promise<unknown> | undefined;
  answer?: Answer | undefined;
}

/**
 * One round of an enrolment, which asks all issuers and ends when enough have replied. Replies are
 * kept from one attempt to the next, since a new start would give up the reservations in them.
 */
export class Round<T> implements Attempts<T> {
  readonly signers = [];
  readonly #parts: Part[];
  readonly #replies: Reply[] = [];
  /** Stops waiting for the issuers that have not answered. */
  end = (): void => undefined;
  readonly #ended = new Promise<void>((resolve) => (this.end = resolve));

  constructor(
    readonly call: Call,
    requests: readonly (Question | undefined)[],
    private readonly options: RoundOptions<T>,
  ) {
    this.#parts = call.issuers.connections.flatMap((connection, k) => {
      const request = requests[k];
      return request ? { connection, request, pauses: lagPauses(), tries: 0, due: 0 } : [];
    });
  }

  answerOf(issuer: Connection): Answer | undefined {
    return this.#parts.find(({ connection }) => connection === issuer)?.answer;
  }

  async next(): Promise<Outcome<T>> {
    const { call, options } = this;
    call.throwIfInterrupted();
    const known = this.#replies.length;
    for (const part of this.#parts) {
      if (part.asking && part.answer) this.#take(part, part.answer);
      if (part.due <= performance.now()) part.asking = this.#ask(part);
    }
    const isWorthIt = this.#replies.length > known && this.#replies.length >= options.needed;
    const result = isWorthIt && (await options.combine(this.#replies));
    if (result) return { result };
    const isPending = this.#parts.some(({ asking }) => asking !== undefined);
    const pause = Math.min(...this.#parts.map(({ due }) => due)) - performance.now();
    // Each question ends by itself at the deadline, and only then is a silent issuer named as that.
    return { isPending, pause, usable: isPending ? Infinity : call.usable };
  }

  async wait(pause: number): Promise<void> {
    const answered = Promise.race(this.#parts.flatMap(({ asking }) => asking ?? []));
    await this.call.wait(answered, Math.min(pause, this.call.remaining + 1));
  }

  noQuorum(): QuorateError {
    const { needed } = this.options;
    const faults = this.#parts.flatMap(({ answer }) =>
      answer && 'error' in answer ? answer.error : [],
    );
    const refusal = faults.find(({ code }) => code === 'refused');
    if (refusal) return refusal;
    const details = faults.map(({ message }) => message).join(' ');
    const message = `No quorum: enrolling an account takes ${needed} of the ${this.#parts.length} issuers. ${details || 'They do not agree on the account.'}`;
    // A cause names the error if the issuers that have it would have made up the quorum.
    const code = (['busy', 'unsupported-version'] as const).find((cause) => {
      const { length } = faults.filter(({ code }) => code === cause);
      return length > 0 && this.#replies.length + length >= needed;
    });
    const issuers = faults.flatMap(({ issuer }) => issuer ?? []);
    return new QuorateError(code ?? 'no-quorum', message, { issuers });
  }

  async #ask(part: Part): Promise<void> {
    const [{ call }, { connection, request }] = [this, part];
    [part.due, part.answer] = [Infinity, undefined];
    if (++part.tries === 1 && this.options.reportsProgress) call.reporter.asked(connection.issuer);
    connection.dial();
    await call.wait(Promise.race([connection.dialling, this.#ended]));
    const patience = Math.max(0, Math.floor(call.remaining));
    part.answer = await connection.ask(request, patience, 0, this.#ended);
  }

  #take(part: Part, answer: Answer): void {
    const { issuer, isLagging, dialling, addresses, backOff } = part.connection;
    const verdict = classifyInRound(
      answer,
      isLagging || !!dialling || part.tries < addresses.length,
    );
    const lagPause = verdict === 'lagging' ? part.pauses.next().value : undefined;
    const pause = verdict === 'busy' ? backOff.left : lagPause;
    part.asking = undefined;
    if ('reply' in answer) this.#replies.push({ issuer, reply: answer.reply });
    if (pause !== undefined && pause < this.call.usable) part.due = performance.now() + pause;
    else if (this.options.reportsProgress) this.call.reporter.answered(issuer, answer);
  }
}
