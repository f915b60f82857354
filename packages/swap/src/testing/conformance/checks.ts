import { ASSET_CHECKS } from './assets.js';
import { FUNDING_CHECKS } from './funding.js';
import { expectHarness, type DriverHarness } from './harness.js';
import { MEMBER_CHECKS } from './members.js';
import { PAYOUT_CHECKS } from './payouts.js';

/** One thing that the engine relies on. */
export interface DriverCheck {
  readonly name: string;
  /** Rejects with the rule that the driver broke. It is skipped if the chain or harness lacks a feature. */
  run(harness: DriverHarness): Promise<'passed' | 'skipped'>;
}

/** What every `Chain` must pass. Run them one at a time, since they mine and move the chain's time. */
export const driverChecks: readonly DriverCheck[] = /* @__PURE__ */ listChecks();

function listChecks(): DriverCheck[] {
  const all = { ...MEMBER_CHECKS, ...FUNDING_CHECKS, ...PAYOUT_CHECKS, ...ASSET_CHECKS };
  return Object.entries(all).map(([name, check]) => ({
    name,
    run: async (harness) => (await check(expectHarness(harness))) ?? 'passed',
  }));
}
