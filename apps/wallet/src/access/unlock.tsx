import type { Wallet } from '@quorate/sdk';
import type { PasskeyStatus } from '@quorate/sdk/passkey';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';

import { Checkbox, Notice } from '../ui/index.js';
import type { Locked } from './lock.js';
import type { OnOpen } from './news.js';
import { enrolPasskey, PASSKEY_ADDED } from './passkey.js';
import { UnlockForm } from './unlock-form.js';

const CAUSES = {
  here: undefined,
  elsewhere: 'You locked your wallet in another tab.',
  'new-key':
    'Another tab changed the passphrase, removed the passkey or went back to a backup, so this one has locked.',
  replaced: 'Another tab has put a different wallet in this browser.',
};
const OFFERS: Partial<Record<PasskeyStatus, string>> = {
  none: 'Unlock with your fingerprint, face or PIN. Backups still need the passphrase.',
  stale: 'Your earlier passkey stopped working when the passphrase changed.',
};

/** It offers a passkey here, where the user is typing the passphrase that adding one takes. */
export function Unlock({ passkey, onOpen }: { passkey: PasskeyStatus; onOpen: OnOpen }): VNode {
  const [isWanted, setWanted] = useState(false);
  const offer = OFFERS[passkey];
  const open = async (wallet: Wallet, passphrase?: string): Promise<void> => {
    if (!offer || !isWanted || !passphrase) return onOpen(wallet);
    await enrolPasskey(wallet, passphrase).then(
      () => onOpen(wallet, { tone: 'good', text: PASSKEY_ADDED }),
      ({ message }: Error) => onOpen(wallet, { tone: 'warn', text: message }),
    );
  };
  return (
    <div class="panel">
      <UnlockForm passkey={passkey} onUnlock={open}>
        {offer && (
          <Checkbox
            label="Use a passkey next time"
            hint={offer}
            checked={isWanted}
            onChange={setWanted}
          />
        )}
      </UnlockForm>
    </div>
  );
}

export function WhyLocked({ cause, hadSwap }: Locked): VNode {
  return (
    <>
      {CAUSES[cause] && <Notice>{CAUSES[cause]}</Notice>}
      {hadSwap && (
        <Notice tone="bad" title="A swap was running in this tab">
          {cause === 'replaced'
            ? 'It has stopped with its wallet. Open its recovery file under Swaps before its deadline, or you may lose your coins.'
            : 'It goes on only while some tab is unlocked. Unlock before its deadline, or you may lose your coins.'}
        </Notice>
      )}
    </>
  );
}
