import type { Presentation } from '../credential/query.js';

/** What a site asks of a wallet. */
export interface SiteRequest {
  /** Where the answer goes, and nowhere else. Show it, and pass it to `preview` and `present`. */
  origin: string;
  /** The request as JSON text, not yet checked. */
  json: string;
  /** Whether it came in the page's address, or in a message from the window's opener. */
  via: 'link' | 'opener';
  /**
   * Sends the answer. For a link, it resolves once the site has accepted it, and the page then
   * leaves for the site. An opener confirms nothing, and may have been reloaded since it asked.
   *
   * @throws `closed` if the opener has gone. For a link, `unknown-request` if the site no longer
   * waits, `refused` if it does not accept the answer, and `busy` or `unreachable` if another try may work.
   */
  answer: (presentation: Presentation) => Promise<void>;
}
