import type { Wallet } from '@quorate/sdk';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';

import { CreateForm } from '../access/create-form.js';
import { nameWeakness } from '../access/new-wallet.js';
import { unlockWithPasskey } from '../access/passkey.js';
import { DownloadBackup } from '../backup/download.js';
import { forgetBackups, useBackedUp } from '../backup/record.js';
import { codeOf } from '../shared/errors.js';
import { focusHeading, Input, Notice, toast, WRONG_PASSPHRASE } from '../ui/index.js';

export function PassphrasePanel(props: { wallet: Wallet; hasPasskey: boolean }): VNode {
  const { wallet, hasPasskey } = props;
  const [changes, setChanges] = useState(0);
  const [isWrong, setWrong] = useState(false);
  const isBackedUp = useBackedUp(wallet, []);
  const change = async (passphrase: string, values: FormData): Promise<void> => {
    const current = values.get('current') as string;
    setWrong(false);
    try {
      // Whoever finds the wallet unlocked must not be able to make it theirs.
      if (current) await wallet.checkPassphrase(current);
      else (await unlockWithPasskey()).close();
    } catch (error) {
      if (codeOf(error) === 'wrong-passphrase') return setWrong(true);
      throw error;
    }
    await wallet.changePassphrase(passphrase).catch(nameWeakness);
    forgetBackups();
    setChanges(changes + 1);
    toast('Your passphrase is changed.');
    focusHeading();
  };
  const current = (
    <Input
      type="password"
      name="current"
      label="Current passphrase"
      required={!hasPasskey}
      hint={hasPasskey && 'Forgotten it? Leave this empty, and your passkey stands in for it.'}
      error={isWrong ? WRONG_PASSPHRASE : undefined}
    />
  );
  return (
    <section class="panel stack">
      <h2>Change your passphrase</h2>
      {changes > 0 && !isBackedUp && (
        <Notice tone="warn" title="Save a new backup">
          <div class="stack tight">
            <p>Your earlier backups still open with the old passphrase, and only with that.</p>
            <DownloadBackup
              wallet={wallet}
              kind="secondary"
              onSaved={() => requestAnimationFrame(focusHeading)}
            />
          </div>
        </Notice>
      )}
      <p class="muted">
        Your other tabs lock, and a running swap goes on in this one.
        {hasPasskey && ' You will need to add your passkey again.'}
      </p>
      {/* A new key empties the fields. */}
      <CreateForm
        key={changes}
        label="New passphrase"
        verb="Change passphrase"
        before={current}
        onCreate={change}
      />
    </section>
  );
}
