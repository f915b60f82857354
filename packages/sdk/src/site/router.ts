// The HTTP around the steps: who may call each, how often and with how much.

import { hasCode, invalid } from '../runtime/errors.js';
import { readText } from '../runtime/body.js';
import { Cookies } from './cookies.js';
import { CODE_FILES } from './openid4vp/code-page.js';
import type { Settings } from './options.js';
import { BASE, LIST_PATH } from './protocol.js';
import { RateLimit } from './rate.js';
import { Refusal } from './refusal.js';
import { RETURN_FILES, RETURN_POLICY } from './return-page.js';
import { Steps } from './steps.js';

const FORM = 'application/x-www-form-urlencoded';
/** For a page's own posts, of which the longest holds its address. */
const MAX_PAGE_BYTES = 2 ** 14;
/** What a site's own pages post to, and the method that takes each. */
const PAGE_STEPS = /* @__PURE__ */ new Map<
  string,
  'start' | 'finish' | 'progress' | 'reveal' | 'confirm'
>([
  ['request', 'start'],
  ['finish', 'finish'],
  ['progress', 'progress'],
  ['reveal', 'reveal'],
  ['confirm', 'confirm'],
]);

/** One HTTP request. */
export interface Call<In, Out> {
  request: Request;
  /** Those of the reply. */
  headers: Headers;
  address: () => string | null | undefined;
  /** What the site's own functions get. */
  input: In;
  output: Out;
}

export class Router<In, Out> {
  readonly #steps: Steps<In, Out>;
  readonly #rate: RateLimit;

  constructor(private readonly site: Settings<In, Out>) {
    this.#rate = new RateLimit(site.origin, site.store, site.perMinute);
    this.#steps = new Steps(site, this.#rate);
  }

  async serve(call: Call<In, Out>): Promise<Response> {
    const { headers } = call;
    headers.set('Cache-Control', 'no-store');
    headers.set('X-Content-Type-Options', 'nosniff');
    try {
      return await this.#route(call);
    } catch (error) {
      if (!(error instanceof Refusal)) this.site.onError(error);
      const refusal = error instanceof Refusal ? error : refusalForOwn(error);
      for (const [name, value] of Object.entries(refusal.headers)) headers.set(name, value);
      const { code, message, status } = refusal;
      return Response.json({ code, message }, { status, headers });
    }
  }

  async #route(call: Call<In, Out>): Promise<Response> {
    const { request, headers, input, output } = call;
    const { pathname } = new URL(request.url);
    const step = pathname.startsWith(BASE) ? pathname.slice(BASE.length) : '';
    const file = RETURN_FILES.get(step) ?? CODE_FILES.get(step);
    if (file) {
      expectMethod(request, 'GET', 'HEAD');
      headers.set('Content-Type', `${file.type}; charset=utf-8`);
      headers.set('Content-Security-Policy', RETURN_POLICY);
      return new Response(request.method === 'GET' ? file.text : null, { headers });
    }
    if (pathname.startsWith(LIST_PATH)) {
      headers.set('Access-Control-Allow-Origin', '*');
      expectMethod(request, 'GET');
      const list = await this.site.verifier.revocationList(pathname.slice(LIST_PATH.length));
      if (!list) throw new Refusal(404, 'expired');
      headers.set('Content-Type', 'application/octet-stream');
      return new Response(list, { headers });
    }
    if (step === 'response') {
      // A wallet may be anywhere. This step reads no cookie, and the star lets none be sent.
      headers.set('Access-Control-Allow-Origin', '*');
      expectMethod(request, 'POST', 'OPTIONS');
      if (request.method === 'OPTIONS') return new Response(null, { status: 204, headers });
      const form = await readForm(request, this.site.maxBytes);
      return Response.json(await this.#steps.answer(form), { headers });
    }
    const method = PAGE_STEPS.get(step);
    if (!method) throw new Refusal(404, 'invalid-request');
    expectMethod(request, 'POST');
    this.#expectOwnPage(request);
    const address = call.address();
    if (!address) throw invalid("The visitor's address is unknown, so no rate can be limited.");
    // A poll costs one read, which is less than counting it would.
    if (step !== 'progress') await this.#rate.take(step, address);
    const form = await readForm(request, MAX_PAGE_BYTES);
    const cookies = new Cookies(this.site.origin, request, headers);
    const reply = await this.#steps[method]({ form, cookies, input, output });
    return Response.json(reply, { headers });
  }

  #expectOwnPage({ headers }: Request): void {
    const [given, { origin }] = [headers.get('Origin'), this.site];
    if (given === origin) return;
    if (headers.get('Sec-Fetch-Site') !== 'same-origin') throw new Refusal(403, 'invalid-request');
    throw invalid(`origin is ${origin}, but the site's page is at ${given?.slice(0, 256)}.`);
  }
}

/** For a fault of the site's own. Its message would name the issuers' addresses. */
function refusalForOwn(error: unknown): Refusal {
  return hasCode(error, 'stale-list')
    ? new Refusal(503, 'stale-list')
    : new Refusal(500, 'internal');
}

async function readForm(request: Request, limit: number): Promise<URLSearchParams> {
  if (!request.headers.get('Content-Type')?.toLowerCase().startsWith(FORM))
    throw new Refusal(415, 'invalid-request');
  const text = await readText(request, limit).catch(() => {
    // The sender has hung up.
    throw new Refusal(400, 'invalid-request');
  });
  if (text === undefined) throw new Refusal(413, 'limit-exceeded');
  return new URLSearchParams(text);
}

function expectMethod({ method }: Request, ...allowed: string[]): void {
  if (!allowed.includes(method))
    throw new Refusal(405, 'invalid-request', { Allow: allowed.join(', ') });
}
