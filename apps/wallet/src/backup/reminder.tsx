import type { Credential, Wallet } from '@quorate/sdk';
import type { VNode } from 'preact';

import { Button, Failure, focusHeading, Notice, useAction } from '../ui/index.js';
import { isBackedUp, saveBackup } from './record.js';

interface Props {
  wallet: Wallet;
  cards: readonly Credential[];
}

/** Shown while any of the cards is in no backup. */
export function BackupReminder({ wallet, cards }: Props): VNode | null {
  const { busy, error, run } = useAction();
  if (cards.every(isBackedUp)) return null;
  // The button goes, and must not take the keyboard's focus with it.
  const save = (): Promise<void> => saveBackup(wallet).then(focusHeading);
  return (
    <Notice tone="warn" title="Save a backup">
      <div class="stack tight">
        <p>
          Your browser may erase this wallet, and Safari does after a week without a visit. Only a
          backup brings your cards back.
        </p>
        <Failure error={error} />
        <Button fit kind="secondary" icon="download" busy={busy} onClick={() => run(save)}>
          Download backup
        </Button>
      </div>
    </Notice>
  );
}
