import type { VNode } from 'preact';
import { useState } from 'preact/hooks';

import { Notice, toast } from '../ui/index.js';
import { CreateForm } from './create-form.js';
import { EraseConsent } from './erase.js';
import { Forgotten } from './forgotten.js';
import type { Locked } from './lock.js';
import { createWallet } from './new-wallet.js';
import type { OnOpen } from './news.js';
import { Page } from './page.js';
import { RestoreSteps } from './restore-steps.js';
import type { Stored } from './stored.js';
import { Unlock, WhyLocked } from './unlock.js';

type Step = 'unlock' | 'forgotten' | 'create' | 'restore';

interface Props {
  stored: Stored;
  locked: Locked | undefined;
  /** A site is waiting for an answer. */
  isAsked: boolean;
  onOpen: OnOpen;
}

/** The ways into a wallet: unlock it, create it or restore it. */
export function AccessScreen({ stored, locked, isAsked, onOpen }: Props): VNode {
  const { exists, passkey } = stored;
  const first = exists ? 'unlock' : 'create';
  const [step, setStep] = useState<Step>(first);
  const to = (next: Step) => (): void => setStep(next);
  const asked = isAsked && (
    <Notice>A site is asking for a card. You will see what it wants before you share it.</Notice>
  );

  switch (step) {
    case 'unlock':
      return (
        <Page
          title="Unlock your wallet"
          links={{ 'Forgot your passphrase?': to('forgotten'), 'Restore a backup': to('restore') }}
        >
          {locked && <WhyLocked {...locked} />}
          {asked}
          <Unlock passkey={passkey} onOpen={onOpen} />
        </Page>
      );
    case 'forgotten':
      return (
        <Page
          title="Forgot your passphrase?"
          lead="Nobody can look it up or reset it, since it never left this browser. Capitals and spaces count."
          links={{ 'Go back': to(first) }}
        >
          <Forgotten
            hasPasskey={passkey === 'ready'}
            isAsked={isAsked}
            onOpen={onOpen}
            onRestore={to('restore')}
            onStartOver={to('create')}
          />
        </Page>
      );
    case 'restore':
      return <RestoreSteps stored={stored} onOpen={onOpen} onBack={to(first)} />;
    case 'create': {
      const create = async (passphrase: string): Promise<void> => {
        onOpen(await createWallet(passphrase, exists ? 'erase' : 'nothing'));
        // It would cover what the site asks.
        if (!isAsked) toast('Your wallet is ready.');
      };
      return (
        <Page
          title={exists ? 'Start over' : 'Create your wallet'}
          lead={
            exists
              ? 'An empty wallet takes the place of the one in this browser.'
              : 'Prove things about yourself without giving the rest away, and swap coins with no middleman. It all stays in this browser.'
          }
          links={exists ? { 'Go back': to(first) } : { 'Restore a backup': to('restore') }}
        >
          {asked}
          <div class="panel">
            <CreateForm onCreate={create}>
              {exists && <EraseConsent isReadable={!!stored.id} />}
            </CreateForm>
          </div>
        </Page>
      );
    }
  }
}
