import type { Wallet } from '@quorate/sdk';
import type { VNode } from 'preact';

import { RestoreForm } from './access/restore-form.js';
import { Button, Failure, go, saveFile, Screen, toast, useAction } from './ui/index.js';

interface Props {
  wallet: Wallet;
  onRestored: () => void;
}

export function BackupScreen({ wallet, onRestored }: Props): VNode {
  const { busy, error, run } = useAction();
  const save = async (): Promise<void> => {
    saveFile(`quorate-backup-${new Date().toISOString().slice(0, 10)}.txt`, await wallet.export());
    toast('The backup is in your downloads.');
  };
  const restore = async (backup: Uint8Array, passphrase: string): Promise<void> => {
    await wallet.import(backup, { passphrase });
    onRestored();
    toast('Backup restored.');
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
          <div class="row">
            <Button icon="download" busy={busy} onClick={() => run(save)}>
              Download backup
            </Button>
          </div>
        </section>
        <section class="panel stack">
          <h2>Restore a backup</h2>
          <p class="muted">
            A backup of this wallet adds what is missing. If you have no cards, another wallet’s
            backup replaces this one’s secret, and so your pseudonyms.
          </p>
          <RestoreForm kind="secondary" onRestore={restore} />
        </section>
      </div>
    </Screen>
  );
}
