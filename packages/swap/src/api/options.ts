import type { AbortOptions, Wallet } from '@quorate/sdk';
import { expectAbortable, type QuorateError } from '@quorate/sdk/internal/runtime';

import type { Chain } from '../chains/driver.js';
import { expectChain } from '../chains/expect-chain.js';
import { invalid } from '../common/errors.js';
import { environmentOf, type Environment } from '../engine/environment.js';
import type { Payment } from '../chains/payment.js';
import { expectTiming, type Timing } from '../protocol/timing.js';
import type { SwapStatus } from './status.js';
import type { Swap } from './swap.js';

const OPTIONS = [
  'wallet',
  'chains',
  'fund',
  'onChange',
  'onClose',
  'timing',
  'allowMainnet',
  'pollInterval',
  'takeOver',
];
/** Both in milliseconds. */
const POLL_INTERVAL = 30_000;
const MAX_POLL_INTERVAL = 600_000;

/** The options of `Swaps.open`. */
export interface SwapsOptions extends AbortOptions {
  /** Its encrypted store keeps the swaps, and its backups include them. */
  wallet: Wallet;
  chains: readonly Chain[];
  /**
   * Pays from the user's own wallet. It is called once for each payment, and again only by
   * `swap.retryPayments`. Give `false` if the user dismissed it. Without it, show `next.payments`.
   */
  fund?: ((payment: Payment) => unknown) | undefined;
  /** Hears of each change in a swap's status. */
  onChange?: ((status: SwapStatus, swap: Swap) => void) | undefined;
  /** Hears that another tab has taken over, and that this engine has stopped. */
  onClose?: ((reason: QuorateError) => void) | undefined;
  /** The times of your offers, and the bounds on those that you accept. */
  timing?: Partial<Timing> | undefined;
  /** The code is unaudited, so main networks are refused without this. */
  allowMainnet?: boolean | undefined;
  /** Milliseconds between looks at the chains: 30,000 unless given. A large batch looks less often. */
  pollInterval?: number | undefined;
  /** Stops another tab or process that runs this wallet's swaps, instead of failing with `busy`. */
  takeOver?: boolean | undefined;
}

/** The options of `swaps.restore`. A file that this wallet made under its present passphrase needs none. */
export interface RestoreOptions extends AbortOptions {
  /** The one that the wallet had when the file was made. */
  passphrase?: string | undefined;
  /** For a file from `watcherFile`. */
  key?: string | undefined;
  /** Your address by chain id, for every payout that is not yet on its way, in place of the file's. */
  addresses?: Readonly<Record<string, string>> | undefined;
}

/** The options once they are checked, with their defaults. */
export interface Settings {
  chains: readonly Chain[];
  environment: Environment;
  timing: Timing;
  allowMainnet: boolean;
  pollInterval: number;
}

export function settingsOf(options: SwapsOptions): Settings {
  const { chains, timing, pollInterval = POLL_INTERVAL } = expectAbortable(options, OPTIONS);
  const given: unknown = chains;
  const drivers =
    Array.isArray(given) && given.map((chain, k) => expectChain(chain, `chains[${k}]`));
  if (!drivers || new Set(drivers.map(({ id }) => id)).size < drivers.length)
    throw invalid('chains must be a list of different chains, as bitcoin() and evm() make them.');
  if (!(typeof pollInterval === 'number' && pollInterval >= 1 && pollInterval <= MAX_POLL_INTERVAL))
    throw invalid(`pollInterval must be from 1 to ${MAX_POLL_INTERVAL} milliseconds.`);
  const allowMainnet = options.allowMainnet === true;
  const environment = environmentOf(drivers, options.wallet);
  return { chains: drivers, environment, timing: expectTiming(timing), allowMainnet, pollInterval };
}
