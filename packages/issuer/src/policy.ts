/** What an issuer knows when it decides on a request. All proofs in it have been checked. */
export interface MessagesRequest {
  kind: 'messages';
  /** This issuer's number. */
  issuer: number;
  /** The numbers of all signers. */
  signers: readonly number[];
  /** The wallet's sign-in token for this issuer, unverified. */
  token: string | undefined;
  scheme: 'bbs' | 'bbs-plus';
  suite: 'BLS12-381-SHA-256' | 'BLS12-381-SHAKE-256';
  header: Uint8Array;
  /** Each message, or `undefined` where the wallet hides it. The wallet chooses those freely. */
  messages: readonly (Uint8Array | undefined)[];
}

export type PolicyRequest = MessagesRequest;

/**
 * `account` names who signed in; all signers must give the same one.
 * `reason` is shown to the wallet.
 */
export type Decision =
  boolean | { allow: true; account?: string | undefined } | { allow: false; reason: string };

/** Decides on one request for one issuer. If it throws, the issuer does not sign. */
export type Policy = (request: PolicyRequest) => Decision | Promise<Decision>;
