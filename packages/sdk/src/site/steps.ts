// The three steps of a request: a page asks, a wallet answers, and the browser that asked brings the code.
// Across devices that is a short code, which the wallet's browser is shown and the visitor types.

import { MAX_LIFETIME, type Presentation } from '../credential/query.js';
import type { AttributeSpecs } from '../credential/types.js';
import { invalid, overLimit, QuorateError, type ErrorCode } from '../runtime/errors.js';
import type { Verified } from '../verifier/verifier.js';
import type { Cookies } from './cookies.js';
import { expectCopies, verifyCopy } from './openid4vp/copy.js';
import { expectAskable, termsOf } from './openid4vp/options.js';
import { MODE, type Offered, type Progress, type Verdict } from './openid4vp/protocol.js';
import { readToken } from './openid4vp/read-token.js';
import { keyFor, SHORT_CODE_SECONDS, ShortCodes } from './openid4vp/short-codes.js';
import { writeRequest } from './openid4vp/write-request.js';
import type { NamedRequest, Settings } from './options.js';
import { BASE, isPageOf, MAX_FRAGMENT, MODES, writeLink, type Started } from './protocol.js';
import type { RateLimit } from './rate.js';
import { CODE_SECONDS, Records, type Answered, type Asked } from './records.js';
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

/** A post from one of the site's own pages. */
interface Post<In, Out> {
  form: URLSearchParams;
  cookies: Cookies;
  input: In;
  output: Out;
}

export class Steps<In, Out> {
  readonly #records: Records;
  readonly #shortCodes: ShortCodes;

  constructor(
    private readonly site: Settings<In, Out>,
    private readonly rate: RateLimit,
  ) {
    this.#records = new Records(site.origin, site.store);
    this.#shortCodes = new ShortCodes(this.#records);
  }

  async start({ form, cookies, input }: Post<In, Out>): Promise<Started | Offered> {
    const { origin, verifier } = this.site;
    const [name, page] = [form.get('name'), form.get('page')];
    const mode = ([...MODES, MODE] as const).find((each) => each === form.get('mode'));
    if (!name || !mode || !isPageOf(origin, page)) throw new Refusal(400, 'invalid-request');
    const named = this.#named(name);
    const openid4vp = named.openid4vp && termsOf(named.openid4vp, name);
    if (!openid4vp === (mode === MODE)) throw askedOtherwise(name, mode);
    const ask = typeof named.ask === 'function' ? await named.ask(input) : named.ask;
    if (openid4vp) expectAskable(ask, openid4vp.format, name);
    const { expiresIn = MAX_LIFETIME, ...query } = ask;
    const request = await verifier.createRequest<AttributeSpecs, string, string>({
      ...query,
      expiresIn,
    });
    delete request.lists;
    if (openid4vp?.format === 'ldp_vc') await expectCopies(this.site, request, name);
    const seconds = expiresIn + CODE_SECONDS;
    const secret = cookies.add(openid4vp?.crossDevice ? expiresIn + SHORT_CODE_SECONDS : seconds);
    const state = await this.#records.stateOf(secret);
    const reply = openid4vp
      ? {
          query: writeRequest({ origin, name, state, request, ...openid4vp }),
          crossDevice: openid4vp.crossDevice,
        }
      : { fragment: fitting(writeLink({ origin, state, json: JSON.stringify(request) }), name) };
    const { href } = new URL(page);
    const visit = { state, name, mode, page: href.length > MAX_PAGE ? `${origin}/` : href };
    const session = await this.#sessionOf(name, input);
    await this.#records.addAsked({ ...visit, session, request, openid4vp }, expiresIn);
    if (openid4vp) await this.#records.add(`open ${state}`, await keyFor(secret), expiresIn);
    return { state, ...reply, seconds };
  }

  /** Anyone who has seen the link can get this far, so it gives only the code. */
  async answer(form: URLSearchParams): Promise<{ redirect_uri?: string }> {
    const state = this.#stateIn(form);
    const asked = await this.#records.asked(state);
    if (!asked) throw new Refusal(410, 'expired');
    await this.rate.takeAnswer(state);
    const { request, openid4vp, ...visit } = asked;
    // Another wallet may report a refusal. Anyone who saw the request could, so it stays open.
    if (openid4vp && form.has('error')) return {};
    const verified = await this.#verify({ request, openid4vp }, form).catch(refuseAnswer);
    const answered = { ...visit, verified };
    const key = openid4vp && (await this.#records.take(`open ${state}`));
    if (openid4vp && !key) throw new Refusal(400, 'invalid-presentation');
    const [page, code] =
      key && openid4vp.crossDevice
        ? ['code', await this.#shortCodes.add(answered, key)]
        : ['return', await this.#records.addAnswered(answered)];
    const fragment = new URLSearchParams({ response_code: code, state }).toString();
    return { redirect_uri: `${this.site.origin}${BASE}${page}#${fragment}` };
  }

  /** A code that reaches another browser is spent, so that nobody can be talked into passing it on. */
  async finish(post: Post<In, Out>): Promise<Pick<Answered, 'mode' | 'page'>> {
    const [state, code] = [this.#stateIn(post.form), post.form.get('response_code') ?? ''];
    const answered = await this.#records.takeSealed<Answered>('answered', code);
    if (answered?.state !== state) throw new Refusal(410, 'expired');
    await this.#deliver(answered, await this.#secretFor(state, post.cookies), post);
    return { mode: answered.mode, page: answered.page };
  }

  async progress({ form, cookies }: Post<In, Out>): Promise<Progress> {
    const state = this.#stateIn(form);
    await this.#secretFor(state, cookies);
    return this.#shortCodes.progress(state);
  }

  reveal({ form }: Post<In, Out>): Promise<{ digits: string }> {
    this.#stateIn(form);
    return this.#shortCodes.reveal(form.get('response_code') ?? '');
  }

  /** The cookie comes first, so that somebody who saw the QR code cannot use up the tries. */
  async confirm(post: Post<In, Out>): Promise<Verdict> {
    const state = this.#stateIn(post.form);
    const secret = await this.#secretFor(state, post.cookies);
    const outcome = await this.#shortCodes.attempt(state, secret, post.form.get('digits') ?? '');
    if (typeof outcome === 'number') return { accepted: false, triesLeft: outcome };
    await this.#deliver(outcome, secret, post);
    return { accepted: true };
  }

  async #verify(
    { request, openid4vp }: Pick<Asked, 'request' | 'openid4vp'>,
    form: URLSearchParams,
  ): Promise<Verified> {
    const { verifier } = this.site;
    if (!openid4vp) return verifier.verify(form.get('presentation') ?? '', { request });
    const answer = readToken(form.get('vp_token') ?? '');
    return openid4vp.format === 'ldp_vc'
      ? verifyCopy(this.site, answer, request)
      : verifier.verify(answer as Presentation, { request });
  }

  async #secretFor(state: string, { secrets }: Cookies): Promise<string> {
    const states = await Promise.all(secrets.map((each) => this.#records.stateOf(each)));
    const secret = secrets[states.indexOf(state)];
    if (secret) return secret;
    throw new Refusal(403, 'unknown-request');
  }

  async #deliver(answered: Answered, secret: string, post: Post<In, Out>): Promise<void> {
    const { cookies, input, output } = post;
    cookies.remove(secret);
    if (answered.session !== (await this.#sessionOf(answered.name, input)))
      throw new Refusal(403, 'unknown-request');
    await this.#named(answered.name).onVerified(answered.verified, input, output);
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

function askedOtherwise(name: string, mode: Asked['mode']): QuorateError {
  const [has, call] = mode === MODE ? ['no ', 'askWallet'] : ['', 'askByOpenid4vp'];
  return invalid(`requests.${name} has ${has}openid4vp, so a page must ask for it with ${call}.`);
}

function fitting(fragment: string, name: string): string {
  if (fragment.length <= MAX_FRAGMENT) return fragment;
  throw overLimit(
    `requests.${name} does not fit a link of ${MAX_FRAGMENT} characters. Ask for less.`,
  );
}

function readsVisitor<In, Out>({ ask }: NamedRequest<In, Out>): boolean {
  return typeof ask === 'function' && ask.length > 0;
}

function refuseAnswer(error: unknown): never {
  if (!(error instanceof QuorateError)) throw error;
  throw FALSE_ANSWER.includes(error.code) ? new Refusal(400, 'invalid-presentation') : error;
}
