import type { Wallet } from '@quorate/sdk';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';

import { Button, Checkbox, Notice, Screen, toast } from '../ui/index.js';
import { CreateForm } from './create-form.js';
import { RestoreForm } from '../backup/restore-form.js';
import {
  checkBackup,
  installWallet,
  unlockWallet,
  WeakPassphrase,
  type Backup,
} from './storage.js';
import { UnlockForm } from './unlock-form.js';

type Step = 'unlock' | 'create' | 'restore';
type Page = { title: string; lead?: string; form: VNode; links: VNode | VNode[] };

interface Props {
  exists: boolean;
  /** A site is waiting for an answer. */
  isAsked: boolean;
  onOpen: (wallet: Wallet) => void;
}

/** The ways into a wallet: unlock it, create it or restore it. */
export function AccessScreen({ exists, isAsked, onOpen }: Props): VNode {
  const first = exists ? 'unlock' : 'create';
  const [step, setStep] = useState<Step>(first);
  // A backup whose passphrase is too weak for a new wallet.
  const [pending, setPending] = useState<Backup>();
  const to = (next: Step, label: string): VNode => link(label, () => setStep(next));
  const install = async (passphrase: string, backup?: Backup): Promise<void> => {
    onOpen(await installWallet({ passphrase, backup, replace: exists }));
    // It would cover what the site asks.
    if (!isAsked) toast(backup ? 'Wallet restored.' : 'Your wallet is ready.');
  };
  const restore = async (bytes: Uint8Array, passphrase: string): Promise<void> => {
    const backup = { bytes, passphrase };
    try {
      await install(passphrase, backup);
    } catch (error) {
      if (!(error instanceof WeakPassphrase)) throw error;
      await checkBackup(backup);
      setPending(backup);
    }
  };
  const consent = exists && <ReplaceConsent />;

  const page = (): Page => {
    if (pending)
      return {
        title: 'Choose a new passphrase',
        lead: 'The backup opens, but its passphrase is too easy to guess. Choose another one for the restored wallet.',
        form: <CreateForm verb="Restore" onCreate={(passphrase) => install(passphrase, pending)} />,
        links: link('Go back', () => setPending(undefined)),
      };
    if (step === 'unlock')
      return {
        title: 'Unlock your wallet',
        form: (
          <UnlockForm onUnlock={async (passphrase) => onOpen(await unlockWallet(passphrase))} />
        ),
        links: [to('restore', 'Restore a backup'), to('create', 'Start over')],
      };
    if (step === 'restore')
      return {
        title: 'Restore your wallet',
        lead: 'The backup’s passphrase becomes this wallet’s passphrase.',
        form: <RestoreForm onRestore={restore}>{consent}</RestoreForm>,
        links: to(first, 'Go back'),
      };
    return {
      title: exists ? 'Start over' : 'Create your wallet',
      lead: exists
        ? 'A forgotten passphrase cannot be recovered, but you can begin again with an empty wallet.'
        : 'Prove things about yourself without giving the rest away, and swap coins with no middleman. It all stays in this browser.',
      form: <CreateForm onCreate={install}>{consent}</CreateForm>,
      links: exists ? to(first, 'Go back') : to('restore', 'Restore a backup'),
    };
  };
  const { title, lead, form, links } = page();
  return (
    <Screen key={title} title={title} lead={lead}>
      {isAsked && step !== 'restore' && (
        <Notice>
          A site is asking for a card. You will see what it wants before you share it.
        </Notice>
      )}
      <div class="panel">{form}</div>
      <div class="row centred">{links}</div>
    </Screen>
  );
}

function link(label: string, onClick: () => void): VNode {
  return (
    <Button kind="quiet" onClick={onClick}>
      {label}
    </Button>
  );
}

function ReplaceConsent(): VNode {
  const [agreed, setAgreed] = useState(false);
  return (
    <Checkbox
      required
      label="Erase the wallet that is in this browser"
      hint="Its cards, and any coins in its swaps, are lost unless a backup holds them. To add a backup to it instead, unlock it and choose Backup."
      checked={agreed}
      onChange={setAgreed}
    />
  );
}
