// Atomic swaps between chains: the engine that runs a wallet's swaps.

export { QuorateError } from '@quorate/sdk';
export { formatAmount, parseAmount } from './chains/amount.js';
export type {
  Asset,
  BalanceQuery,
  Chain,
  ChainSource,
  Cost,
  Costs,
  Deposit,
  Deposits,
  Escrow,
  EscrowPlan,
  FeeTerms,
  Pace,
  PaidStep,
  RequiredPayment,
  Signed,
  Spend,
  Tip,
  Transaction,
  Transfer,
} from './chains/driver.js';
export type { AcceptOptions, OfferOptions, TradeOptions } from './api/create.js';
export type { Amount, Fee, Quote, QuoteOptions } from './api/quote.js';
export { qrCode, type QrCode } from './api/qr-code.js';
export type { Trade } from './api/trade.js';
export { checkOffer, type OfferState } from './api/check-offer.js';
export type { Wait } from './engine/model/wait.js';
export type { Payment } from './chains/payment.js';
export { readOffer, type Coins, type OfferTerms } from './protocol/offer.js';
export type { RestoreOptions, SwapsOptions } from './api/options.js';
export type { Confirmations, EscrowStatus, LegStatus, Stage, SwapStatus } from './api/status.js';
export type { NextStep } from './api/next-step.js';
export type { Swap } from './api/swap.js';
export { Swaps } from './api/swaps.js';
export type { Timing } from './protocol/timing.js';
