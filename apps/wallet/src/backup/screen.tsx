import type { Imported, Wallet } from '@quorate/sdk';
import type { VNode } from 'preact';

import { RestoreForm } from './restore-form.js';
import { Button, Failure, go, Screen, toast, useAction } from '../ui/index.js';
import { recordRestored, saveBackup } from './record.js';

interface Props {
  wallet: Wallet;
  onRestored: () => void;
}

export function BackupScreen({ wallet, onRestored }: Props): VNode {
  const { busy, error, run } = useAction();
  const restore = async (backup: Uint8Array, passphrase: string): Promise<void> => {
    const imported = await wallet.import(backup, { passphrase });
    recordRestored(imported.credentials);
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
            encrypted with your passphrase. Save a new one whenever you add something.
          </p>
          <Failure error={error} />
          <Button fit icon="download" busy={busy} onClick={() => run(() => saveBackup(wallet))}>
            Download backup
          </Button>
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

/** What a restore has changed, as a sentence. */
function describeImport({ credentials, swaps, secret }: Imported): string {
  const counts = { card: credentials.length, swap: swaps };
  const added = Object.entries(counts)
    .filter(([, count]) => count > 0)
    .map(([thing, count]) => `${count} ${thing}${count > 1 ? 's' : ''}`)
    .join(' and ');
  if (added) return `Restored ${added}.`;
  return secret
    ? 'Backup restored. It holds no cards.'
    : 'Your wallet already has all that this backup holds.';
}
