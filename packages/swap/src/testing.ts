// Chains, a relay and a clock in memory for an app's tests, and the checks that a chain's driver must pass.

export { driverChecks, type DriverCheck } from './testing/conformance/checks.js';
export type { DriverHarness } from './testing/conformance/harness.js';
export type { TestChain, TestChainOptions, TestTokenOptions } from './testing/network/chain.js';
export { TestNetwork } from './testing/network/network.js';
export type { TestUser } from './testing/network/user.js';
