import type { CreateRequestOptions } from '../../verifier/verifier.js';
import { expectOptions, optionalChoice, wrongType } from '../../runtime/bytes.js';
import { invalid } from '../../runtime/errors.js';
import { FORMATS, type Format } from './protocol.js';

/** How a named request is asked by OpenID4VP. */
export interface Openid4vpOptions {
  /**
   * Lets a wallet on another device answer, by QR code. A phishing page that relays the QR code and
   * asks for the short code gets the visitor's answer, so do not use this to sign anybody in.
   */
  crossDevice?: boolean | undefined;
  /**
   * `'quorate'` unless given. `'ldp_vc'` asks for a card's W3C copy, which anyone who has it can show.
   * `ask` then takes only `type`, `disclose` and `expiresIn`.
   */
  format?: 'quorate' | 'ldp_vc' | undefined;
}

export interface Openid4vpTerms {
  crossDevice: boolean;
  format: Format;
}

const FOR_COPY = ['type', 'disclose', 'expiresIn', 'signal'];

export function termsOf(options: Openid4vpOptions, name: string): Openid4vpTerms {
  const where = `requests.${name}.openid4vp`;
  const { crossDevice = false, format } = expectOptions(options, where, ['crossDevice', 'format']);
  if (typeof crossDevice !== 'boolean')
    throw wrongType(`${where}.crossDevice`, 'true or false', crossDevice);
  return { crossDevice, format: optionalChoice(FORMATS, format, `${where}.format`) ?? 'quorate' };
}

/** What a W3C copy cannot prove must not be dropped in silence. */
export function expectAskable(ask: CreateRequestOptions, format: Format, name: string): void {
  if (format !== 'ldp_vc') return;
  const [extra] =
    Object.entries(ask).find(([key, value]) => value !== undefined && !FOR_COPY.includes(key)) ??
    [];
  if (extra === undefined) return;
  throw invalid(
    `requests.${name}.ask has ${extra}, but the format ldp_vc can only disclose attributes of one card. Leave it out, or use the format quorate.`,
  );
}
