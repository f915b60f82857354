import type { Attributes, Predicates, Provider, Scheme, Suite } from '@quorate/sdk';

/** What an issuer knows of any request when it decides. All proofs in it have been checked. */
interface CommonRequest {
  /** This issuer's number. */
  issuer: number;
  /** The numbers of all signers. */
  signers: readonly number[];
  /** The wallet's token for this issuer. Only `signIn` verifies it. */
  token: string | undefined;
  /** What `signIn` gave, if the policy has one. */
  account: string | undefined;
  claims: Readonly<Record<string, unknown>>;
  /** The credential's attributes that this issuer sees. */
  attributes: Attributes;
  /** What is proved to this issuer of the credential's attributes. The wallet chooses it. */
  predicates: Predicates;
}

/** A request by `wallet.request`. */
export interface CredentialRequest extends CommonRequest {
  kind: 'credential';
  type: string;
  /** Of the type, if it is not the first. */
  version?: number;
  /** The optional attributes that this issuer sees to be absent. */
  absent: readonly string[];
  /** The attributes that no issuer sees. Verifiers are told that the holder chose them. */
  hidden: readonly string[];
  /** Those, and all others of which verifiers are told so. They take the rest for checked. */
  selfAsserted: readonly string[];
  expires: Date;
}

/** A request by `committee.sign`. */
export interface MessagesRequest extends CommonRequest {
  kind: 'messages';
  scheme: Scheme;
  suite: Suite;
  header: Uint8Array;
  /** Each message, or `undefined` where the wallet hides it, as `rawSigning.hidden` allows. */
  messages: readonly (Uint8Array | undefined)[];
}

/** A request by `committee.evaluate`. The issuer learns nothing of the input. */
export interface EvaluationRequest extends CommonRequest {
  kind: 'evaluation';
}

/** What a policy decides on. `kind` tells which. */
export type PolicyRequest = CredentialRequest | MessagesRequest | EvaluationRequest;

/** The reason is shown to the wallet. */
export interface Refusal {
  allow: false;
  reason: string;
}

/**
 * Whether to sign. `false` refuses without a reason. With `validUntil`, a day as `YYYY-MM-DD`, a
 * credential expires at the end of that day in UTC at the latest.
 */
export type Decision = boolean | { allow: true; validUntil?: string | undefined } | Refusal;

/** Decides on one request for one issuer. If it throws, the issuer does not sign. */
export type Decide = (request: PolicyRequest) => Decision | Promise<Decision>;

/** What `signIn` is given. */
export interface SignInAttempt {
  token: string;
  /** This issuer's number. */
  issuer: number;
  /** The P-256 key with which the wallet has signed this request for this issuer, if it has. */
  key?: Uint8Array | undefined;
  /** Those of the committee file. */
  providers?: readonly Provider[] | undefined;
}

/** What `signIn` gives for a good token. */
export interface SignedIn {
  /** Every issuer must give one person the same account. */
  account: string;
  /** Anything else that `decide` should know. */
  claims?: Readonly<Record<string, unknown>> | undefined;
}

/** A policy for issuers that know accounts. Each account then gets one holder secret. */
export interface AccountPolicy {
  /** Runs first, before any costly work, and also for an enrolment or a mask offer. */
  signIn: (attempt: SignInAttempt) => SignedIn | Refusal | Promise<SignedIn | Refusal>;
  /** Checks what the account asks for. */
  decide: Decide;
  /** By type, the attributes that `decide` sees but does not check. The committee file must mark them. */
  selfAsserted?: ((type: string) => readonly string[]) | undefined;
}

/**
 * Who gets what from an issuer: a function, or with accounts a sign-in and a function. `'open'` signs
 * anything for anyone.
 */
export type Policy = Decide | AccountPolicy | 'open';
