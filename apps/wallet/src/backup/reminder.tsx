import type { Credential, Wallet } from '@quorate/sdk';
import type { VNode } from 'preact';

import { focusHeading, Notice } from '../ui/index.js';
import { DownloadBackup } from './download.js';
import { useBackedUp } from './record.js';

interface Props {
  wallet: Wallet;
  cards: readonly Credential[];
}

/** Shown while the wallet's secret or any of the cards is in no backup. */
export function BackupReminder({ wallet, cards }: Props): VNode | null {
  if (useBackedUp(wallet, cards) !== false) return null;
  const isFirst = cards.length === 0;
  // The button goes with the focus, and the page is inert until its dialog has closed.
  const onSaved = (): void => void requestAnimationFrame(focusHeading);
  return (
    <Notice tone="warn" title={isFirst ? 'Save a backup first' : 'Save a backup'}>
      <div class="stack tight">
        <p>
          Your browser may erase this wallet, and Safari does after a week without a visit.{' '}
          {isFirst
            ? 'Getting a card can tie your account to this wallet. Without a backup, you might then be unable to get another.'
            : 'Only a backup brings your cards back.'}
        </p>
        <DownloadBackup wallet={wallet} kind="secondary" onSaved={onSaved} />
      </div>
    </Notice>
  );
}
