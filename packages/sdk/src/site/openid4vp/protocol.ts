// What a site and a wallet agree on, where OpenID4VP 1.0 leaves a choice.

export const FORMATS = ['quorate', 'ldp_vc'] as const;
export type Format = (typeof FORMATS)[number];

/** What a page gives as its mode. Which device may answer is for the server to say. */
export const MODE = 'openid4vp';
/** In the fragment, so that the wallet's host does not see the request. */
export const ROUTE = '#/openid4vp?';
export const ANY_WALLET = 'openid4vp://?';
export const CLIENT_PREFIX = 'redirect_uri:';
export const TYPE_PREFIX = 'urn:quorate:';
export const PROOF = { proof_type_values: 'DataIntegrityProof', cryptosuite_values: 'bbs-2023' };

/** In characters. Together they fit a QR code of version 33, which is 149 modules wide. */
export const MAX_QR_REQUEST = 1900;
export const MAX_WALLET_ADDRESS = 150;

export const SHORT_CODE_DIGITS = 6;

/** The server's reply to a page that asks. */
export interface Offered {
  state: string;
  /** The request's parameters. */
  query: string;
  crossDevice: boolean;
  /** After these, no answer can come. */
  seconds: number;
}

/** Whether a wallet has answered, and if so how long is left to type its short code. */
export type Progress = { answered: false } | { answered: true; seconds: number };

export type Verdict = { accepted: true } | { accepted: false; triesLeft: number };

/** Ties a derived W3C credential to one request. The standard has no such rule for a bare credential. */
export async function presentationHeaderOf(clientId: string, nonce: string): Promise<Uint8Array> {
  const text = new TextEncoder().encode(JSON.stringify([clientId, nonce]));
  return new Uint8Array(await crypto.subtle.digest('SHA-256', text));
}
