// For a site's server: the handler of `@quorate/sdk/site/server` as Express middleware.

import type { IncomingMessage, ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';

import { isBytes } from '../runtime/bytes.js';
import { invalid } from '../runtime/errors.js';
import { controlsOf, settingsOf, type SiteControls, type SiteOptions } from './options.js';
import { BASE } from './protocol.js';
import { Router } from './router.js';
import { newSecret } from './secrets.js';

/** What the middleware reads of Express's `req`. */
export interface ExpressRequest extends IncomingMessage {
  originalUrl: string;
  ip?: string | undefined;
  secure: boolean;
  body?: unknown;
  session?: object | null | undefined;
}

/** That of express-session. */
interface Session {
  regenerate?: (done: (error?: Error) => void) => void;
}

const HEADERS = ['content-length', 'content-type', 'cookie', 'origin', 'sec-fetch-site'];

/**
 * Gives middleware for `app.use`, which goes after your session's. `ask` gets `req`, and `onVerified`
 * gets `req` and `res`, on which it may set cookies. A session of express-session first gets a new id.
 */
export function expressSite<
  Req extends ExpressRequest = ExpressRequest & { session: Record<string, unknown> },
  Res extends ServerResponse = ServerResponse,
>(
  options: SiteOptions<Req, Res>,
): ((req: Req, res: Res, next: (error?: unknown) => void) => void) & SiteControls {
  const site = settingsOf(options);
  site.session ??= markOf;
  for (const [name, { onVerified, ...rest }] of site.requests) {
    site.requests.set(name, {
      ...rest,
      onVerified: (verified, req, res) =>
        renewSession(req).then(() => onVerified(verified, req, res)),
    });
  }
  const router = new Router(site);
  let hasWarned = false;

  async function serve(req: Req, res: Res): Promise<void> {
    if (site.origin.startsWith('https:') && !req.secure && !hasWarned) {
      hasWarned = true;
      const message =
        "The site is behind a proxy, so all visitors count as one address. Set Express's 'trust proxy'.";
      site.onError(invalid(message));
    }
    const request = requestOf(site.origin, req);
    const [headers, address] = [new Headers(), () => req.ip];
    const response = await router.serve({ request, headers, address, input: req, output: res });
    if (res.headersSent) throw invalid('onVerified must not send a reply. It may set cookies.');
    response.headers.forEach((value, name) =>
      name === 'set-cookie' ? res.appendHeader(name, value) : res.setHeader(name, value),
    );
    // Node would read the rest of a refused body, to keep the connection.
    if (!req.complete) res.setHeader('Connection', 'close');
    res.statusCode = response.status;
    // It fails only if the visitor has hung up.
    await pipeline((response.body ?? []) as unknown as AsyncIterable<Uint8Array>, res).catch(
      () => undefined,
    );
  }

  const middleware = (req: Req, res: Res, next: (error?: unknown) => void): void => {
    // Fetch has no request with the method TRACE.
    if (req.originalUrl.startsWith(BASE) && req.method !== 'TRACE') serve(req, res).catch(next);
    else next();
  };
  return Object.assign(middleware, controlsOf(site));
}

function requestOf(origin: string, req: ExpressRequest): Request {
  const headers = HEADERS.flatMap((name): [string, string][] => {
    const value = req.headers[name];
    return typeof value === 'string' ? [[name, value]] : [];
  });
  const body = req.method === 'POST' ? bodyOf(req) : null;
  const init = { method: req.method, headers, body, duplex: 'half' };
  return new Request(origin + req.originalUrl, init);
}

function bodyOf(req: ExpressRequest): BodyInit {
  const { body } = req;
  if (req.readableEnded) {
    // An earlier parser has read it.
    if (typeof body === 'string' || isBytes(body)) return body as BodyInit;
    const fields = Object.entries(Object(body) as Record<string, unknown>);
    return new URLSearchParams(
      fields.filter((each): each is [string, string] => typeof each[1] === 'string'),
    );
  }
  // `Readable.toWeb` would destroy the socket of a refused body before the refusal is sent.
  const chunks = req[Symbol.asyncIterator]() as AsyncIterator<Uint8Array, undefined>;
  const pull = async (stream: ReadableStreamDefaultController<Uint8Array>): Promise<void> => {
    const { value } = await chunks.next();
    return value ? stream.enqueue(value) : stream.close();
  };
  return new ReadableStream({ pull }, { highWaterMark: 0 });
}

/** Unlike the session's id, it lasts through `renewSession`, and ends with a logout or a new login. */
function markOf({ session }: ExpressRequest): string {
  if (session) return ((session as { quorate?: string }).quorate ??= newSecret());
  throw invalid(
    "An ask reads req, and there is no req.session. Give session: a function that names the visitor's account.",
  );
}

/** Somebody else may have planted the old session's cookie. Its contents move to the new one. */
async function renewSession(req: ExpressRequest): Promise<void> {
  const old: Session = req.session ?? {};
  if (!old.regenerate) return;
  await new Promise<void>((resolve, reject) =>
    old.regenerate?.((error) => (error ? reject(error) : resolve())),
  );
  Object.assign(req.session as object, old);
}
