import type { Wallet } from '@quorate/sdk';
import type { VNode } from 'preact';

import { go, Screen, toast } from '../ui/index.js';
import { DownloadBackup } from './download.js';
import { addBackup, describeImport, type Backup } from './restore.js';
import { RestoreForm } from './restore-form.js';

interface Props {
  wallet: Wallet;
  onRestored: () => void;
}

export function BackupScreen({ wallet, onRestored }: Props): VNode {
  const restore = async (backup: Backup): Promise<void> => {
    const imported = await addBackup(wallet, backup);
    onRestored();
    toast(describeImport(imported));
    go('#/cards');
  };
  return (
    <Screen
      title="Backup"
      lead="Your wallet lives in this browser alone. If the browser’s data is cleared, only a backup brings it back."
    >
      <div class="columns">
        <section class="panel stack">
          <h2>Save a backup</h2>
          <p class="muted">
            One file with your cards, your swaps and the secret behind your pseudonyms. It is
            encrypted, and restoring it takes your passphrase, not a passkey. Save a new one
            whenever you add something.
          </p>
          <DownloadBackup wallet={wallet} />
        </section>
        <section class="panel stack">
          <h2>Restore a backup</h2>
          <p class="muted">
            A backup of this wallet adds what is missing. One of another wallet can be restored here
            only if this wallet has never had a card.
          </p>
          <RestoreForm kind="secondary" onRestore={restore} />
        </section>
      </div>
    </Screen>
  );
}
