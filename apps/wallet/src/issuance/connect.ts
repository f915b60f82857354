// Connects from the last epoch that this browser saw, so that a page load does not check every
// refresh since the site's committee file was written.

import { Committee, type CommitteeFile, type ConnectOptions } from '@quorate/sdk';

import { codeOf } from '../shared/errors.js';

const KEY = 'quorate-committee';

export async function connect(
  file: CommitteeFile,
  signsIn: boolean,
  options: ConnectOptions,
): Promise<Committee> {
  // Issuers see the epoch, which would link the visits of a holder who does not sign in.
  if (!signsIn) return Committee.connect(file, options);
  const onUpdate = (next: CommitteeFile): void => {
    if (isRefreshOf(file, next)) localStorage.setItem(KEY, JSON.stringify(next));
  };
  const stored = read(file);
  try {
    return await Committee.connect(stored ?? file, { ...options, onUpdate });
  } catch (error) {
    if (!stored) throw error;
    // Whatever the cause, the next try starts from the site's file.
    localStorage.removeItem(KEY);
    if (codeOf(error) !== 'invalid-committee') throw error;
    return connect(file, signsIn, options);
  }
}

function read(file: CommitteeFile): CommitteeFile | undefined {
  try {
    const stored = JSON.parse(localStorage.getItem(KEY) ?? '') as CommitteeFile;
    return isRefreshOf(file, stored) ? stored : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Storage is trusted with nothing: a file that passes has the site's own issuers, keys and types,
 * and connecting checks that all those issuers signed it.
 */
function isRefreshOf(file: CommitteeFile, later: CommitteeFile): boolean {
  return later.epoch > file.epoch && lasting(later) === lasting(file);
}

/** All that a refresh leaves as it is. Of an identity, that is its first half. */
function lasting(file: CommitteeFile): string {
  const keys = Object.entries(file.keys).map(([name, { publicKey }]) => [name, publicKey]);
  const issuers = file.issuers.map((each) => ({ ...each, identity: each.identity.slice(0, 64) }));
  const renewed = ['epoch', 'parent', 'signatures', 'approvals'];
  const fields = Object.entries({ ...file, keys, issuers });
  return JSON.stringify(fields.filter(([name]) => !renewed.includes(name)));
}
