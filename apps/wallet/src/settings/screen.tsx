import type { Wallet } from '@quorate/sdk';
import type { PasskeyStatus } from '@quorate/sdk/passkey';
import type { VNode } from 'preact';

import { Screen } from '../ui/index.js';
import { DevicesPanel } from './devices.js';
import { PasskeyPanel } from './passkey.js';
import { PassphrasePanel } from './passphrase.js';

export function SettingsScreen(props: { wallet: Wallet; passkey: PasskeyStatus }): VNode {
  return (
    <Screen title="Settings" lead="How you unlock this wallet, and where you use it.">
      <div class="columns">
        <PasskeyPanel {...props} />
        <PassphrasePanel wallet={props.wallet} hasPasskey={props.passkey === 'ready'} />
        <DevicesPanel />
      </div>
    </Screen>
  );
}
