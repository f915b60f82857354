import type { Wallet } from '@quorate/sdk';
import { removePasskey, type PasskeyStatus } from '@quorate/sdk/passkey';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';

import { enrolPasskey, PASSKEY_ADDED } from '../access/passkey.js';
import { AskPassphrase, Badge, Button, toast } from '../ui/index.js';

const TEXTS: Record<PasskeyStatus, string> = {
  none: 'Unlock with your fingerprint, face or PIN, with nothing to type and no wait. Backups still need your passphrase.',
  ready:
    'Your passkey unlocks this wallet in this browser. It is no backup, and backups still need your passphrase.',
  stale: 'Your passkey stopped working when the passphrase changed. Add one again.',
  unsupported: 'This browser cannot unlock a wallet with a passkey at this address.',
};

export function PasskeyPanel(props: { wallet: Wallet; passkey: PasskeyStatus }): VNode {
  const { wallet, passkey } = props;
  const [asking, ask] = useState<'add' | 'remove'>();
  const onClose = (): void => ask(undefined);
  const isOn = passkey === 'ready';
  const add = async (passphrase: string): Promise<void> => {
    await enrolPasskey(wallet, passphrase);
    toast(PASSKEY_ADDED);
  };
  const remove = async (passphrase: string): Promise<void> => {
    await removePasskey(wallet, { passphrase });
    toast('Your passkey is removed.');
  };
  return (
    <section class="panel stack">
      <div class="row apart">
        <h2>Passkey</h2>
        <Badge tone={isOn ? 'good' : 'neutral'}>{isOn ? 'On' : 'Off'}</Badge>
      </div>
      <p class="muted">{TEXTS[passkey]}</p>
      {passkey !== 'unsupported' && (
        <Button
          fit
          kind={isOn ? 'secondary' : 'primary'}
          icon={isOn ? 'trash' : 'key'}
          onClick={() => ask(isOn ? 'remove' : 'add')}
        >
          {isOn ? 'Remove the passkey' : 'Add a passkey'}
        </Button>
      )}
      {asking === 'add' && (
        <AskPassphrase title="Add a passkey" verb="Continue" onConfirm={add} onClose={onClose}>
          <p class="muted">Your browser then asks twice: to make the passkey, and to try it.</p>
        </AskPassphrase>
      )}
      {asking === 'remove' && (
        <AskPassphrase
          title="Remove the passkey?"
          verb="Remove"
          onConfirm={remove}
          onClose={onClose}
        >
          <p class="muted">
            Only your passphrase will unlock this wallet. Your other tabs lock, and a running swap
            goes on in this one.
          </p>
        </AskPassphrase>
      )}
    </section>
  );
}
