// For a site's server: asks wallets and checks their answers, on Fetch's `Request` and `Response`.

import {
  controlsOf,
  expectFunction,
  settingsOf,
  type SiteControls,
  type SiteOptions,
} from './options.js';
import { Router } from './router.js';

export type { Openid4vpOptions } from './openid4vp/options.js';
export type { NamedRequest, SiteControls, SiteOptions } from './options.js';

/** The options of `siteHandler`. `onVerified` gets the reply's headers, to which it can append cookies. */
export interface SiteHandlerOptions extends SiteOptions<Request, Headers> {
  /** The visitor's IP address, as your host reports it. Rates are limited by it. */
  address: (request: Request) => string | null | undefined;
}

/**
 * Gives the handler for every path under `/.well-known/quorate/`. It keeps all that it needs in
 * `store`, so each call may go to another instance.
 */
export function siteHandler(
  options: SiteHandlerOptions,
): ((request: Request) => Promise<Response>) & SiteControls {
  const site = settingsOf(options, ['address']);
  const router = new Router(site);
  expectFunction(options.address, 'address');
  const handler = (request: Request): Promise<Response> => {
    const [headers, address] = [new Headers(), () => options.address(request)];
    return router.serve({ request, headers, address, input: request, output: headers });
  };
  return Object.assign(handler, controlsOf(site));
}
