import type { AbortOptions } from '@quorate/sdk';

/** The options of `issuer.revoke`. */
export interface RevokeOptions extends AbortOptions {
  /** Approves even if the same was done in the last 7 days, and so also ends any cards issued since. */
  again?: boolean | undefined;
}

/** The options of `issuer.reset`. */
export interface ResetOptions extends RevokeOptions {
  /** Lets a revoked account have cards again. */
  lift?: boolean | undefined;
}

/** What `issuer.revoke` and `issuer.reset` resolve to. */
export interface Approved {
  /** The generation of the account's cards that is to end, counted from 0. */
  generation: number;
  /** What the operator should know, such as that this node has never seen the account. */
  warnings: string[];
}

/** One entry of `issuer.revocations`. */
export interface Revocation {
  account: string;
  kind: 'revoke' | 'reset';
  generation: number;
  /**
   * `waiting` for approvals, `signed` by the committee, and `done` once a head lists it. An approval has
   * `lapsed` if another order ended that generation first.
   */
  state: 'waiting' | 'lapsed' | 'signed' | 'done';
  /** While it is waiting: the issuers whose operators have approved it. */
  approvals: number[];
}
