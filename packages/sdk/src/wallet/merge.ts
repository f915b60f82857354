// Adds a backup to a wallet.

import { SEED_BYTES } from '../generated/types.js';
import { expectOptions } from '../runtime/bytes.js';
import { fromBase64Url } from '../runtime/text.js';
import { hasCode, invalid, overLimit } from '../runtime/errors.js';
import { damaged } from '../vault/envelope.js';
import { withLaterCopy } from './replacement.js';
import { revokedIn, withRevoked } from './revocation.js';
import {
  byIssue,
  describe,
  expectState,
  latestFiles,
  MAX_CREDENTIALS,
  type Credential,
  type WalletState,
} from './state.js';
import { copiesIn, countSwaps, mergeSwaps, NO_SWAPS } from './swaps.js';
import { isTickets, mergeTickets, NO_TICKETS } from './tickets.js';

/** What `wallet.import` added. */
export interface Imported {
  /** The credentials that the wallet lacked or had from before their renewal, oldest first. */
  credentials: Credential[];
  /** How many swaps it lacked. */
  swaps: number;
  /** Whether the wallet took on the backup's secret, in place of one that had never been used. */
  secret: boolean;
}

/** Anyone can encrypt a backup, so one that would leave the wallet unreadable is refused. */
export function expectBackup(contents: unknown): WalletState {
  try {
    const backup = expectState(contents);
    backup.credentials.forEach(describe);
    const { enrolments, drafts = {}, committees = {}, followed = {}, swaps = NO_SWAPS } = backup;
    const records = [enrolments, drafts, committees, followed, swaps.records, ...copiesIn(swaps)];
    for (const record of records) expectOptions(record);
    if (fromBase64Url(backup.seed).length === SEED_BYTES && isTickets(backup.tickets ?? NO_TICKETS))
      return backup;
  } catch (error) {
    if (hasCode(error, 'unsupported-version')) throw error;
  }
  throw damaged('backup', 'does not hold a wallet');
}

/** Credentials work only with their own secret, so secrets never mix. */
export function merge(state: WalletState, backup: WalletState): [WalletState, Imported] {
  const swaps = mergeSwaps(state.swaps, backup.swaps);
  const tickets = mergeTickets(state.tickets, backup.tickets);
  const secret = state.seed !== backup.seed;
  // Sites may know the holder by it, or issuers may have bound an account to it.
  if (secret && (state.used || Object.keys(state.enrolments).length > 0)) {
    const message =
      'The backup is of another wallet, and this one is in use. Import it into a new wallet.';
    throw invalid(message);
  }
  const held = new Map(state.credentials.map((each) => [each.id, each]));
  // A renewal may keep the id, and then the later copy counts.
  const added = backup.credentials.filter((each) => {
    const own = held.get(each.id);
    return !own || (own.signature !== each.signature && byIssue(own, each) < 0);
  });
  const imported: Imported = {
    credentials: added.map(describe),
    swaps: countSwaps(swaps) - countSwaps(state.swaps),
    secret,
  };
  if (secret) return [{ ...backup, swaps, tickets }, imported];

  for (const each of added) held.set(each.id, each);
  for (const each of backup.credentials) {
    const own = held.get(each.id);
    if (own?.signature === each.signature) held.set(each.id, withLaterCopy(own, each));
  }
  const credentials = [...held.values()].sort(byIssue);
  if (credentials.length > state.credentials.length && credentials.length > MAX_CREDENTIALS) {
    const message = `The backup would take the wallet past ${MAX_CREDENTIALS} credentials. Remove some, or import it into a new wallet.`;
    throw overLimit(message);
  }
  const certified = Object.entries(state.enrolments).filter(([, certificate]) => certificate);
  const enrolments = {
    ...state.enrolments,
    ...backup.enrolments,
    ...Object.fromEntries(certified),
  };
  const files = {
    committees: latestFiles(state.committees, backup.committees),
    followed: latestFiles(state.followed, backup.followed),
  };
  const used = state.used || backup.used;
  const merged = { ...state, used, swaps, tickets, credentials, enrolments, ...files };
  return [withRevoked(merged, revokedIn(state, backup)), imported];
}
