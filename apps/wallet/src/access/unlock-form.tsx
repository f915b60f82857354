import type { Wallet } from '@quorate/sdk';
import type { PasskeyStatus } from '@quorate/sdk/passkey';
import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';

import { codeOf } from '../shared/errors.js';
import { Button, Failure, Form, Input, Notice, useAction, WRONG_PASSPHRASE } from '../ui/index.js';
import { unlockWithPasskey } from './passkey.js';
import { unlockWallet } from './stored.js';

interface Props {
  passkey: PasskeyStatus;
  /** Gets the passphrase too, if one was typed. */
  onUnlock: (wallet: Wallet, passphrase?: string) => Promise<void> | void;
  children?: ComponentChildren;
}

export function UnlockForm({ passkey, onUnlock, children }: Props): VNode {
  const { busy, error, run } = useAction();
  const code = codeOf(error);
  const hasPasskey = passkey === 'ready';
  const submit = (values: FormData): void => {
    const passphrase = values.get('passphrase') as string;
    run(async () => onUnlock(await unlockWallet(passphrase), passphrase));
  };
  return (
    <div class="stack">
      {hasPasskey && <PasskeyButton onUnlock={onUnlock} />}
      <Form onSubmit={submit}>
        <Input
          type="password"
          required
          autofocus={!hasPasskey}
          label="Passphrase"
          error={code === 'wrong-passphrase' ? WRONG_PASSPHRASE : undefined}
        />
        {children}
        {code === 'damaged' ? (
          <Notice tone="bad">The wallet in this browser is damaged. Restore a backup.</Notice>
        ) : (
          code !== 'wrong-passphrase' && <Failure error={error} />
        )}
        <Button type="submit" kind={hasPasskey ? 'secondary' : 'primary'} busy={busy}>
          {busy ? 'Unlocking…' : 'Unlock'}
        </Button>
      </Form>
    </div>
  );
}

/** It has an action of its own, so that a prompt which hangs does not hold up the passphrase. */
export function PasskeyButton(props: Pick<Props, 'onUnlock'>): VNode {
  const { busy, error, run } = useAction();
  // A prompt that is still open must not unlock the wallet after this screen has gone.
  const [shown] = useState(() => new AbortController());
  useEffect(() => () => shown.abort(), []);
  const unlock = async (): Promise<void> => props.onUnlock(await unlockWithPasskey(shown.signal));
  return (
    <>
      <Button autofocus icon="key" busy={busy} onClick={() => run(unlock)}>
        Unlock with passkey
      </Button>
      <Failure error={error} />
    </>
  );
}
