// One Esplora server, which is left alone for a while after it fails or asks for a pause.

import { QuorateError } from '@quorate/sdk/internal/runtime';

import { failure } from '../../common/errors.js';
import { checkGenesis, hashText, type Expectations } from './backend.js';
import { excerpt, parseReply, request, type Endpoint, type Reply } from './http.js';

const MAX_REPLY = 2 ** 20;
/** In milliseconds. Pauses double with each failure. One that is short enough is waited out. */
const FIRST_PAUSE = 250;
const MAX_WAIT = 2000;
const MAX_PAUSE = { fault: 8000, overload: 60_000, asked: 600_000 };
const NO_ROUTE = [404, 405, 410];

type Query = Record<string, string>;

export class Refusal extends QuorateError {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super('chain-failed', message);
  }
}

class Pause {
  until = 0;
  reason = '';
  failures = 0;

  get isOn(): boolean {
    return performance.now() < this.until;
  }

  extend(reason: string, most: number, asked = 0): void {
    // Requests that were under way together count as one failure.
    if (!this.isOn) this.failures++;
    const length = Math.max(asked, Math.min(most, FIRST_PAUSE * 2 ** (this.failures - 1)));
    this.until = Math.max(this.until, performance.now() + length);
    this.reason = reason;
  }
}

export class EsploraServer {
  readonly name: string;
  readonly #endpoint: Endpoint;
  #checked: Promise<void> | undefined;
  /** Apart, so that a claim never waits for what reads have earned. */
  readonly #pauses = { get: new Pause(), post: new Pause() };

  constructor(
    endpoint: Endpoint,
    private readonly expected: Expectations,
  ) {
    this.#endpoint = endpoint;
    this.name = `Esplora at ${endpoint.host}`;
  }

  get isPaused(): boolean {
    return this.#pauses.get.isOn;
  }

  async get<Result>(path: string, limit = MAX_REPLY, query?: Query): Promise<Result> {
    await this.#check();
    return parseReply(await this.#ask(path, limit, { query })) as Result;
  }

  /** For a route that not all servers have. Gives `undefined` if this one lacks it. */
  async find<Result>(path: string, limit = MAX_REPLY): Promise<Result | undefined> {
    await this.#check();
    try {
      return await this.get<Result>(path, limit);
    } catch (error) {
      if (error instanceof Refusal && NO_ROUTE.includes(error.status)) return undefined;
      throw error;
    }
  }

  /** Needs no read first: a server of another chain refuses the transaction. */
  async broadcast(raw: string): Promise<void> {
    hashText((await this.#ask('/tx', MAX_REPLY, { body: raw })).trim());
  }

  #check(): Promise<void> {
    return (this.#checked ??= this.#ask('/block-height/0', MAX_REPLY)
      .then((genesis) => checkGenesis(genesis.trim(), this.expected, this.name))
      .catch((error: unknown) => {
        this.#checked = undefined;
        throw error;
      }));
  }

  async #ask(
    path: string,
    limit: number,
    { body, query }: { body?: string; query?: Query | undefined } = {},
  ): Promise<string> {
    const latest = performance.now() + MAX_WAIT;
    const pause = this.#pauses[body === undefined ? 'get' : 'post'];
    while (pause.isOn) {
      const { until, reason } = pause;
      const left = until - performance.now();
      if (until > latest)
        throw failure(`${reason} It is asked again in ${Math.ceil(left / 1000)} s.`);
      await new Promise((resolve) => setTimeout(resolve, left));
    }
    let reply: Reply;
    try {
      reply = await request(this.#endpoint, { path, query, body, limit });
    } catch (error) {
      // In a browser, a 429 without CORS headers looks like this too.
      pause.extend((error as Error).message, MAX_PAUSE.fault);
      throw error;
    }
    const { status, text, headers } = reply;
    // mempool.space marks a route that it means to drop with 203.
    if (status === 200 || status === 203) {
      pause.failures = 0;
      return text;
    }
    const reason = `${this.name} answered ${status}${excerpt(text).replace(/\.$/, '')}.`;
    if (status === 429 || status === 503)
      pause.extend(reason, MAX_PAUSE.overload, delayOf(headers.get('retry-after')));
    else if (status >= 500) pause.extend(reason, MAX_PAUSE.fault);
    throw new Refusal(reason, status);
  }
}

/** Retry-After gives seconds or a date. */
function delayOf(header: string | null): number {
  if (header === null) return 0;
  const delay = /^\d+$/.test(header) ? 1000 * Number(header) : Date.parse(header) - Date.now();
  return Math.min(MAX_PAUSE.asked, delay || 0);
}
