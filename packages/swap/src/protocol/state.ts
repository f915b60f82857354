// What a swap keeps in the wallet, as JSON. Bytes are in hex and times in Unix milliseconds.
//
// It holds what was agreed, said and signed. How far the coins have got is always read anew from
// the chains, so a restart or a reorganisation needs no special case.

import type { Asset, Transaction } from '../chains/driver.js';
import { tooNew } from '../common/errors.js';
import type { PublicKeys } from './keys.js';

export const STATE_VERSION = 1;
export const MAX_LEGS = 100;
/** How many values of y a batch may use up. */
export const MAX_ROUNDS = 8;

/** The chooser makes the offer and picks y. */
export type Role = 'chooser' | 'counterparty';
/** How a leg ended. */
export type Outcome = 'swapped' | 'refunded' | 'cancelled' | 'lost';
/** One of the two in a leg, as its user sees them. */
export type Party = 'you' | 'them';
/** An escrow, by who funds it. */
export type Side = 'own' | 'theirs';
export const SIDES = ['own', 'theirs'] as const;

export const otherRole = (role: Role): Role => (role === 'chooser' ? 'counterparty' : 'chooser');

export interface SwapState {
  version: number;
  id: string;
  role: Role;
  seed: string;
  created: number;
  /** The user's own address on each chain. */
  addresses: Record<string, string>;
  /** Those that the user named at a restore, which take their place from then on. */
  redirected?: Record<string, { address: string; named: number }>;
  /** Seconds that the chooser waits for a pre-signature that holds up other legs. */
  patience: number;
  legs: Leg[];
  /** The chooser's y while it is secret. */
  witness?: string | undefined;
  /** When the chooser pre-signed under it. */
  signedAt?: number | undefined;
  /** Whether a back end has taken a claim of ours, and whether a chain has shown y. */
  sent?: true;
  published?: true;
  recoverySaved?: true;
  /** Names the wallet's passphrase as it was when the last recovery file was saved. */
  savedUnder?: string;
  /** A copy may be out of date, so it signs nothing new: it only claims and refunds. */
  restored?: true;
}

/** The exchange with one counterparty. */
export interface Leg {
  offer: string;
  /** What each side's token said of itself when the leg was made. It is only shown. */
  tokens?: Partial<Record<Side, Pick<Asset, 'symbol' | 'decimals'>>>;
  /** Grows with each change of what is posted, so that the relay cannot turn time back. */
  revision: number;
  /** A hash of what was posted at that revision. */
  posted?: string;
  /** The counterparty's key for messages. */
  channel?: string;
  heard?: Message;
  peerKeys?: PublicKeys;
  locks?: Record<Side, TimeLock>;
  /** The counterparty has saved its recovery file, and can pay the fee of a claim. */
  ready?: true;
  /** The payments that the user has been asked for. */
  asked: string[];
  /** The deposits that the pre-signatures are for. */
  deposits: Partial<Record<Side, string | undefined>>;
  /** The transactions that made them, once final. They are only shown. */
  fundedBy?: Partial<Record<Side, string>>;
  rounds: Round[];
  /** A y that may be out: we have seen it on a chain, or have stored a claim with it. */
  revealed?: Revealed;
  /** Why this side has given up. It then signs nothing more. */
  dropped?: string;
  /** Whose choice or delay that was, where it is known. */
  droppedBy?: Party;
  /** It is given up with nothing locked or left to send back, and only a payment in flight is awaited. */
  idle?: true | undefined;
  /** Where payouts went that were signed since a redirection. */
  paidTo?: Partial<Record<Side, string>>;
  /** The latest of each purpose. */
  transactions: Record<string, Transaction>;
  outcome?: Outcome | undefined;
  /** Coins have come since the outcome, and are being returned. */
  reopened?: true | undefined;
}

export interface Revealed {
  round: number;
  witness: string;
}

export interface TimeLock {
  /** Both in the chain's ticks. */
  locktime: number;
  since: number;
  /** By our own clock, the soonest that it can open. It holds when a back end lags. */
  soonest: number;
}

/** The pre-signatures under one y. */
export interface Round {
  number: number;
  statement: string;
  /** Z of the chooser's key with its proof, and Z of the counterparty's. */
  bindings: Record<Role, string>;
  preSignatures: Partial<Record<Side, string>>;
  /** What the deposit of their pre-signature holds, so that a claim can be built without a back end. */
  amount?: string;
  /** Whether the counterparty has saved a recovery file with both pre-signatures. */
  saved?: true;
  /** Whether our pre-signature may be sent. */
  released?: true;
}

/** All that one party has to say so far. Each message replaces the one before. */
export interface Message {
  revision: number;
  keys: PublicKeys;
  ready: boolean;
  quit: boolean;
  locktimes?: Record<Role, number> | undefined;
  /** The sender's deposit, once it is final. */
  deposit?: string | undefined;
  round?:
    | (Pick<Round, 'number' | 'statement' | 'bindings'> & { preSignature?: string | undefined })
    | undefined;
}

export function newLeg(offer: string): Leg {
  return { offer, revision: 0, asked: [], deposits: {}, rounds: [], transactions: {} };
}

/** Whether we have pre-signed in any round. */
export function hasSigned({ rounds }: Leg): boolean {
  return rounds.some(({ preSignatures }) => preSignatures.own);
}

export function roundOf({ rounds }: Leg, { round }: Revealed): Round | undefined {
  return rounds.find(({ number }) => number === round);
}

/** The pre-signature that the peer has sent for the leg's last round. */
export function offeredPreSignature({ heard, rounds }: Leg): string | undefined {
  return heard?.round?.number === rounds.at(-1)?.number ? heard?.round?.preSignature : undefined;
}

/** Changes whenever the backup on the relay must. */
export function backupName({ deposits, rounds }: Leg): string {
  return JSON.stringify([deposits, rounds.map(({ preSignatures }) => preSignatures)]);
}

export function storedWitness({ legs }: SwapState): Revealed | undefined {
  return legs.find(({ revealed }) => revealed)?.revealed;
}

/** Whether any y that we have is on a chain. A counterparty can have it from nowhere else. */
export function isPublished({ role, published }: SwapState): boolean {
  return role === 'counterparty' || published === true;
}

/** The first reason stands. */
export function giveUp(leg: Leg, reason: string, by?: Party): void {
  if (leg.dropped !== undefined) return;
  leg.dropped = reason;
  if (by) leg.droppedBy = by;
}

/** Where a payout on that chain is sent now. */
export function payeeOn({ addresses, redirected }: SwapState, chain: string): string {
  return (redirected?.[chain]?.address ?? addresses[chain]) as string;
}

export function hasEnded({ outcome, reopened }: Leg): boolean {
  return outcome !== undefined && !reopened;
}

type Progress = Pick<Leg, 'revision' | 'rounds'>;

/** Pre-signatures count first, since an old copy that ran on by itself has raised its revision too. */
export function isAhead(one: Progress, other: Progress): boolean {
  const signatures = ({ rounds }: Progress): number =>
    rounds.flatMap(({ preSignatures }) => Object.values(preSignatures)).length;
  return (signatures(one) - signatures(other) || one.revision - other.revision) > 0;
}

export function expectSwap(stored: unknown): SwapState {
  if ((stored as SwapState).version === STATE_VERSION) return stored as SwapState;
  throw tooNew('this swap');
}
