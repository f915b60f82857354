import type { Wallet } from '@quorate/sdk';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';

import { AskPassphrase, Button, saveFile, toast } from '../ui/index.js';
import { recordBackup } from './record.js';

interface Props {
  wallet: Wallet;
  kind?: 'primary' | 'secondary';
  onSaved?: () => void;
}

export function saveBackupFile(name: string, backup: string): void {
  saveFile(`quorate-${name}-${new Date().toISOString().slice(0, 10)}.txt`, backup);
}

/** It asks for the passphrase each time, which someone who unlocks by passkey may have forgotten. */
export function DownloadBackup({ wallet, kind, onSaved }: Props): VNode {
  const [isAsking, setAsking] = useState(false);
  const save = async (passphrase: string): Promise<void> => {
    await wallet.checkPassphrase(passphrase);
    // Listed first, so that a card which arrives meanwhile does not count as saved.
    const cards = await wallet.credentials();
    saveBackupFile('backup', await wallet.export());
    await recordBackup(wallet, cards);
    toast('The backup is in your downloads.');
    onSaved?.();
  };
  return (
    <>
      <Button fit kind={kind} icon="download" onClick={() => setAsking(true)}>
        Download backup
      </Button>
      {isAsking && (
        <AskPassphrase
          title="Save a backup"
          verb="Download"
          onConfirm={save}
          onClose={() => setAsking(false)}
        >
          <p class="muted">
            Only your passphrase will open the backup, so check that you know it. If you have
            forgotten it, a passkey lets you choose a new one in the wallet’s Settings.
          </p>
        </AskPassphrase>
      )}
    </>
  );
}
