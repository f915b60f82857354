import type { Wallet } from '@quorate/sdk';
import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';

import type { Backup } from '../backup/restore.js';
import { RestoreForm } from '../backup/restore-form.js';
import { Button, Failure, Form, useAction } from '../ui/index.js';
import { CreateForm } from './create-form.js';
import { EraseConsent, SwapWarning } from './erase.js';
import { draftFrom } from './new-wallet.js';
import type { OnOpen } from './news.js';
import { Page } from './page.js';
import { beginRestore, finishRestore, join, type Pending, type Restored } from './restore.js';
import type { Stored } from './stored.js';
import { UnlockForm } from './unlock-form.js';

const COPIES = {
  copy: {
    title: 'This is a copy of your wallet',
    lead: 'The backup is of the wallet in this browser, but has another passphrase. It is probably an older copy, without your newer cards and swaps.',
  },
  unknown: {
    title: 'This may be a copy of your wallet',
    lead: 'The backup has another passphrase than the wallet in this browser. It may be an older copy of it, without your newer cards and swaps.',
  },
};

interface Props {
  stored: Stored;
  onOpen: OnOpen;
  onBack: () => void;
}

/** Take the file, settle what becomes of the stored wallet, and replace a weak passphrase. */
export function RestoreSteps({ stored, onOpen, onBack }: Props): VNode {
  const [pending, setPending] = useState<Pending & { isAgreed?: boolean }>();
  const open = ({ wallet, news }: Restored): void => onOpen(wallet, news);
  const agree = async (agreed: Pending): Promise<void> => {
    if (agreed.draft) open(await finishRestore(agreed.draft, agreed.over));
    else setPending({ ...agreed, isAgreed: true });
  };

  if (!pending) {
    const begin = async (backup: Backup): Promise<void> => {
      const outcome = await beginRestore(backup, stored);
      if ('wallet' in outcome) open(outcome);
      else if (outcome.over === 'nothing') await agree(outcome);
      else setPending(outcome);
    };
    const lead = stored.exists
      ? 'A backup of the wallet in this browser adds what is missing. You are asked before anything is erased.'
      : 'The backup’s passphrase becomes this wallet’s passphrase.';
    return (
      <Page title="Restore your wallet" lead={lead} links={{ 'Go back': onBack }}>
        <div class="panel">
          <RestoreForm onRestore={begin} />
        </div>
      </Page>
    );
  }

  const { backup, over } = pending;
  const links = { 'Go back': () => setPending(undefined) };
  if (pending.isAgreed) {
    const finish = async (passphrase: string): Promise<void> =>
      open(await finishRestore(await draftFrom(backup, passphrase), over));
    return (
      <Page
        title="Choose a new passphrase"
        lead="The backup opens, but its passphrase is too easy to guess. Choose another one for the restored wallet."
        links={links}
      >
        <div class="panel">
          <CreateForm verb="Restore" onCreate={finish} />
        </div>
      </Page>
    );
  }
  if (over === 'copy' || over === 'unknown') {
    const add = async (wallet: Wallet): Promise<void> => {
      const joined = await join(wallet, backup);
      if (joined) open(joined);
      else setPending({ ...pending, over: 'other' });
    };
    return (
      <Page {...COPIES[over]} links={links}>
        <section class="panel stack">
          <h2>Keep everything</h2>
          <p class="muted">
            Unlock the wallet as you do now, and the backup is added if it belongs to it.
          </p>
          <UnlockForm passkey={stored.passkey} onUnlock={add} />
        </section>
        <ReplaceForm verb="Use the backup instead" onReplace={() => agree(pending)}>
          <h2>If you cannot unlock it</h2>
          <p class="muted">
            The backup and its passphrase take this wallet’s place. A locked copy of this one goes
            to your downloads, in case you remember its passphrase later.
          </p>
          <SwapWarning />
        </ReplaceForm>
      </Page>
    );
  }
  const lead =
    over === 'other'
      ? 'The backup opens, but it does not match the wallet in this browser, and a browser holds only one.'
      : 'The backup opens. The wallet in this browser cannot be read, so nothing can be added to it.';
  return (
    <Page title="Replace this wallet?" lead={lead} links={links}>
      <ReplaceForm verb="Erase and restore" onReplace={() => agree(pending)}>
        <EraseConsent isReadable={over === 'other'} />
      </ReplaceForm>
    </Page>
  );
}

interface ReplaceProps {
  verb: string;
  onReplace: () => Promise<void>;
  children: ComponentChildren;
}

function ReplaceForm({ verb, onReplace, children }: ReplaceProps): VNode {
  const { busy, error, run } = useAction();
  return (
    <Form class="panel stack" onSubmit={() => run(onReplace)}>
      {children}
      <Failure error={error} />
      <Button type="submit" kind="danger" busy={busy}>
        {verb}
      </Button>
    </Form>
  );
}
