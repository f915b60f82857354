// One Esplora server, which is left alone for a while after it fails or asks for a pause.

import { checkGenesis, failure, type Expectations } from './backend.js';
import { quote, request, type Endpoint, type Reply } from './http.js';

const MAX_REPLY = 2 ** 20;
/** In milliseconds. Pauses double with each failure. One that is short enough is waited out. */
const FIRST_PAUSE = 250;
const MAX_WAIT = 2000;
const MAX_PAUSE = { fault: 8000, overload: 60_000, asked: 600_000 };

export class EsploraServer {
  readonly name: string;
  readonly #endpoint: Endpoint;
  #checked: Promise<void> | undefined;
  #failures = 0;
  #pause = { until: 0, reason: '' };

  constructor(
    endpoint: Endpoint,
    private readonly expected: Expectations,
  ) {
    this.#endpoint = endpoint;
    this.name = `Esplora at ${endpoint.host}`;
  }

  get isPaused(): boolean {
    return performance.now() < this.#pause.until;
  }

  async get<Result>(path: string, limit = MAX_REPLY): Promise<Result> {
    await this.#check();
    return JSON.parse(await this.#ask(path, limit)) as Result;
  }

  async post(path: string, body: string): Promise<void> {
    await this.#check();
    await this.#ask(path, MAX_REPLY, body);
  }

  #check(): Promise<void> {
    return (this.#checked ??= this.#ask('/block-height/0', MAX_REPLY)
      .then((genesis) => checkGenesis(genesis.trim(), this.expected, this.name))
      .catch((error: unknown) => {
        this.#checked = undefined;
        throw error;
      }));
  }

  async #ask(path: string, limit: number, body?: string): Promise<string> {
    const latest = performance.now() + MAX_WAIT;
    while (this.isPaused) {
      const { until, reason } = this.#pause;
      const left = until - performance.now();
      if (until > latest)
        throw failure(`${reason} It is asked again in ${Math.ceil(left / 1000)} s.`);
      await new Promise((resolve) => setTimeout(resolve, left));
    }
    let reply: Reply;
    try {
      reply = await request(this.#endpoint, { path, body, limit });
    } catch (error) {
      // In a browser, a 429 without CORS headers looks like this too.
      this.#rest((error as Error).message, MAX_PAUSE.fault);
      throw error;
    }
    const { status, text, headers } = reply;
    if (status === 200) {
      this.#failures = 0;
      return text;
    }
    const reason = `${this.name} answered ${status}${quote(text).replace(/\.$/, '')}.`;
    if (status === 429 || status === 503)
      this.#rest(reason, MAX_PAUSE.overload, delayOf(headers.get('retry-after')));
    else if (status >= 500) this.#rest(reason, MAX_PAUSE.fault);
    throw failure(reason);
  }

  #rest(reason: string, most: number, asked = 0): void {
    // Requests that were under way together count as one failure.
    if (!this.isPaused) this.#failures++;
    const pause = Math.max(asked, Math.min(most, FIRST_PAUSE * 2 ** (this.#failures - 1)));
    this.#pause = { until: Math.max(this.#pause.until, performance.now() + pause), reason };
  }
}

/** Retry-After gives seconds or a date. */
function delayOf(header: string | null): number {
  if (header === null) return 0;
  const delay = /^\d+$/.test(header) ? 1000 * Number(header) : Date.parse(header) - Date.now();
  return Math.min(MAX_PAUSE.asked, delay || 0);
}
