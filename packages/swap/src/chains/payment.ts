import type { Asset, RequiredPayment } from './driver.js';

/** What the user must pay from their own wallet. */
export interface Payment extends RequiredPayment, Asset {
  /** An escrow must not be paid after this. Gas may still help then. */
  by: Date | undefined;
  /**
   * What has become of the call of `fund`. With `due` there has been none, and with `unknown` one
   * that may have paid. Unless it is `asking` or `sent`, `swap.retryPayments` makes another.
   */
  state: 'due' | 'asking' | 'sent' | 'dismissed' | 'failed' | 'unknown';
}
