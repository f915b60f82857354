import type { Wallet } from '@quorate/sdk';
import type { VNode } from 'preact';

import { Button, go } from '../ui/index.js';
import type { OnOpen } from './news.js';
import { PasskeyButton } from './unlock-form.js';

interface Props {
  hasPasskey: boolean;
  /** A site's window has no Settings. */
  isAsked: boolean;
  onOpen: OnOpen;
  onRestore: () => void;
  onStartOver: () => void;
}

/** What is left to someone without the passphrase, from the least loss to the most. */
export function Forgotten({ hasPasskey, isAsked, onOpen, onRestore, onStartOver }: Props): VNode {
  const open = (wallet: Wallet): void => {
    if (!isAsked) go('#/settings');
    onOpen(wallet);
  };
  return (
    <div class="stack">
      {hasPasskey && (
        <section class="panel stack">
          <h2>Use your passkey</h2>
          <p class="muted">
            You lose nothing, and can choose a new passphrase in the wallet’s Settings.
          </p>
          <PasskeyButton onUnlock={open} />
        </section>
      )}
      <section class="panel stack">
        <h2>Go back to a backup</h2>
        <p class="muted">
          A backup opens with the passphrase that you had when you saved it. It lacks whatever you
          have added since.
        </p>
        <Button kind="secondary" onClick={onRestore}>
          Restore a backup
        </Button>
      </section>
      <section class="panel stack">
        <h2>Begin with an empty wallet</h2>
        <p class="muted">
          You lose your cards. If your account is tied to this wallet, you must ask its issuers to
          free it before you can get new ones.
        </p>
        <Button kind="secondary" onClick={onStartOver}>
          Start over
        </Button>
      </section>
    </div>
  );
}
