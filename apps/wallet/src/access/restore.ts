// A restore from the lock screen. It erases nothing unless the user then agrees to that.

import { backupId, type Imported, type Wallet } from '@quorate/sdk';

import { addBackup, describeImport, type Backup } from '../backup/restore.js';
import { codeOf } from '../shared/errors.js';
import { draftFrom, WeakPassphrase, type Draft } from './new-wallet.js';
import type { News } from './news.js';
import { isUnreadable, unlockWallet, type Stored } from './stored.js';

export interface Restored {
  wallet: Wallet;
  news: News;
}

/** A backup that opens, and is not stored yet. */
export interface Pending {
  backup: Backup;
  /** Missing if the backup's passphrase is too weak for a new wallet. */
  draft: Draft | undefined;
  /** What the browser holds. Under another passphrase, only the same id proves it to be this wallet. */
  over: 'nothing' | 'copy' | 'unknown' | 'other' | 'unreadable';
}

export async function beginRestore(backup: Backup, stored: Stored): Promise<Restored | Pending> {
  const pending = async (over: Pending['over']): Promise<Pending> => {
    const draft = await draftFrom(backup).catch((error: unknown) => {
      if (error instanceof WeakPassphrase) return undefined;
      throw error;
    });
    return { backup, draft, over };
  };
  if (!stored.exists) return pending('nothing');
  let wallet: Wallet;
  try {
    // Whatever the ids say, since an import or an earlier release gives a restored wallet its own.
    wallet = await unlockWallet(backup.passphrase);
  } catch (error) {
    if (isUnreadable(error)) return pending('unreadable');
    if (codeOf(error) !== 'wrong-passphrase') throw error;
    return pending((await backupId(backup.bytes)) === stored.id ? 'copy' : 'unknown');
  }
  return (await join(wallet, backup)) ?? pending('other');
}

/** Adds the backup to the wallet. Otherwise it locks that again, and gives nothing if the two differ. */
export async function join(wallet: Wallet, backup: Backup): Promise<Restored | undefined> {
  try {
    return restored(wallet, await addBackup(wallet, backup), 'Nothing was erased.');
  } catch (error) {
    wallet.close();
    if (codeOf(error) === 'invalid-argument') return undefined;
    throw error;
  }
}

/** Stores the backup's wallet in place of what the browser holds. */
export async function finishRestore(draft: Draft, over: Pending['over']): Promise<Restored> {
  if (over !== 'copy' && over !== 'unknown')
    return restored(await draft.install(over === 'nothing' ? over : 'erase'), draft.imported);
  const note =
    'A locked copy of the replaced wallet is in your downloads. If you remember its passphrase, restore that file under Backup to get the rest back.';
  return restored(await draft.install('save-copy'), draft.imported, note);
}

function restored(wallet: Wallet, imported: Imported, note = ''): Restored {
  return { wallet, news: { tone: 'good', text: `${describeImport(imported)} ${note}`.trim() } };
}
