// The three steps of a request: a page asks, a wallet answers, and the browser that asked brings the code.

import { MAX_LIFETIME } from '../credential/query.js';
import type { AttributeSpecs } from '../credential/types.js';
import { invalid, overLimit, QuorateError, type ErrorCode } from '../runtime/errors.js';
import type { Cookies } from './cookies.js';
import type { NamedRequest, Settings } from './options.js';
import { BASE, isPageOf, MAX_FRAGMENT, MODES, writeLink, type Started } from './protocol.js';
import type { RateLimit } from './rate.js';
import { CODE_SECONDS, Records, type Answered } from './records.js';
import { Refusal } from './refusal.js';
import { nameOf } from './secrets.js';

/** In characters. From a page with a longer address, the visitor returns to the site's first. */
const MAX_PAGE = 2048;

/** What `verify` throws when the answer is at fault. Whoever has the link must not learn that it is used. */
const FALSE_ANSWER: ErrorCode[] = [
  'malformed',
  'limit-exceeded',
  'unsupported-version',
  'unknown-type',
  'untrusted-committee',
  'invalid-presentation',
  'invalid-attribute',
  'invalid-proof',
  'replayed',
  'unknown-request',
];

export class Steps<In, Out> {
  readonly #records: Records;

  constructor(
    private readonly site: Settings<In, Out>,
    private readonly rate: RateLimit,
  ) {
    this.#records = new Records(site.origin, site.store);
  }

  async start(form: URLSearchParams, cookies: Cookies, input: In): Promise<Started> {
    const { origin, verifier } = this.site;
    const [name, page] = [form.get('name'), form.get('page')];
    const mode = MODES.find((each) => each === form.get('mode'));
    if (!name || !mode || !isPageOf(origin, page)) throw new Refusal(400, 'invalid-request');
    const { ask } = this.#named(name);
    const { expiresIn = MAX_LIFETIME, ...query } =
      typeof ask === 'function' ? await ask(input) : ask;
    const request = await verifier.createRequest<AttributeSpecs, string, string>({
      ...query,
      expiresIn,
    });
    delete request.lists;
    const seconds = expiresIn + CODE_SECONDS;
    const state = await this.#records.stateOf(cookies.add(seconds));
    const fragment = writeLink({ origin, state, json: JSON.stringify(request) });
    if (fragment.length > MAX_FRAGMENT)
      throw overLimit(
        `requests.${name} does not fit a link of ${MAX_FRAGMENT} characters. Ask for less.`,
      );
    const { href } = new URL(page);
    const visit = { state, name, mode, page: href.length > MAX_PAGE ? `${origin}/` : href };
    const session = await this.#sessionOf(name, input);
    await this.#records.addAsked({ ...visit, session, request }, expiresIn);
    return { state, fragment, seconds };
  }

  /** Anyone who has seen the link can get this far, so it gives only the code. */
  async answer(form: URLSearchParams): Promise<{ redirect_uri: string }> {
    const state = this.#stateIn(form);
    const asked = await this.#records.asked(state);
    if (!asked) throw new Refusal(410, 'expired');
    await this.rate.takeAnswer(state);
    const { request, ...visit } = asked;
    const verified = await this.site.verifier
      .verify(form.get('presentation') ?? '', { request })
      .catch(refuseAnswer);
    const code = await this.#records.addAnswered({ ...visit, verified });
    const fragment = new URLSearchParams({ response_code: code, state }).toString();
    return { redirect_uri: `${this.site.origin}${BASE}return#${fragment}` };
  }

  /** A code that reaches another browser is spent, so that nobody can be talked into passing it on. */
  async finish(
    form: URLSearchParams,
    cookies: Cookies,
    input: In,
    output: Out,
  ): Promise<Pick<Answered, 'mode' | 'page'>> {
    const state = this.#stateIn(form);
    const answered = await this.#records.takeAnswered(form.get('response_code') ?? '');
    if (answered?.state !== state) throw new Refusal(410, 'expired');
    const states = await Promise.all(cookies.secrets.map((each) => this.#records.stateOf(each)));
    const secret = cookies.secrets[states.indexOf(state)];
    if (!secret) throw new Refusal(403, 'unknown-request');
    cookies.remove(secret);
    if (answered.session !== (await this.#sessionOf(answered.name, input)))
      throw new Refusal(403, 'unknown-request');
    await this.#named(answered.name).onVerified(answered.verified, input, output);
    return { mode: answered.mode, page: answered.page };
  }

  /** A request that was made for one account must not count for another in the same browser. */
  async #sessionOf(name: string, input: In): Promise<string> {
    const { session } = this.site;
    if (!readsVisitor(this.#named(name))) return '';
    if (session) return nameOf('session', String((await session(input)) ?? ''));
    throw invalid(
      `requests.${name}.ask reads the visitor's request, so give session: a function that names their session or account.`,
    );
  }

  #stateIn(form: URLSearchParams): string {
    const state = form.get('state') ?? '';
    if (!/^([\w-]{8}\.)?[\w-]{43}$/.test(state)) throw new Refusal(400, 'invalid-request');
    this.#records.expectHere(state);
    return state;
  }

  #named(name: string): NamedRequest<In, Out> {
    const { requests } = this.site;
    const found = requests.get(name);
    if (found) return found;
    const names = [...requests.keys()].join(', ');
    throw invalid(
      `A page asked for ${JSON.stringify(name.slice(0, 64))}, but the requests are: ${names}.`,
    );
  }
}

function readsVisitor<In, Out>({ ask }: NamedRequest<In, Out>): boolean {
  return typeof ask === 'function' && ask.length > 0;
}

function refuseAnswer(error: unknown): never {
  if (!(error instanceof QuorateError)) throw error;
  throw FALSE_ANSWER.includes(error.code) ? new Refusal(400, 'invalid-presentation') : error;
}
