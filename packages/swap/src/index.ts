export { QuorateError } from '@quorate/sdk';
export type { Chain } from './chain.js';
export type { AcceptOptions, OfferOptions, Trade } from './create.js';
export type { Payment } from './engine/scene.js';
export { readOffer, type Coins, type OfferTerms } from './offer.js';
export {
  formatAmount,
  type EscrowStatus,
  type LegStatus,
  type NextStep,
  type Stage,
  type SwapStatus,
} from './status.js';
export type { Swap } from './swap.js';
export { Swaps, type SwapsOptions } from './swaps.js';
export type { Timing } from './timing.js';
