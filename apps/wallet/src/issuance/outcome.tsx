// The screens that follow the form: the wait, the card, or the reason that there is none.

import type { Credential, Wallet } from '@quorate/sdk';
import type { ComponentChildren, VNode } from 'preact';

import { BackupReminder } from '../backup/reminder.js';
import { Card } from '../cards/card.js';
import { listOf } from '../cards/format.js';
import { issuerName } from '../cards/labels.js';
import type { Site } from '../shared/site.js';
import { Busy, Button, Notice, Screen } from '../ui/index.js';
import type { Issuance } from './issue.js';

const STEPS = {
  connecting: 'Reaching the issuers…',
  preparing: 'Hiding what they must not see…',
  enrolling: 'Tying your account to this wallet…',
  signing: 'The issuers are signing together…',
  verifying: 'Checking their signature…',
};

export interface Next {
  label: string;
  onClick: () => void;
}

export function Waiting(props: { step: keyof typeof STEPS; children: ComponentChildren }): VNode {
  const steps = Object.keys(STEPS);
  return (
    <Screen title="Getting your card">
      <div class="panel stack">
        <Busy>{STEPS[props.step]}</Busy>
        <progress
          aria-label="Progress"
          max={steps.length + 1}
          value={steps.indexOf(props.step) + 1}
        />
      </div>
      {props.children}
    </Screen>
  );
}

interface IssuedProps {
  site: Site;
  wallet: Wallet;
  card: Credential;
  renews: Credential | undefined;
  issuers: Issuance['issuers'];
  next: Next;
  children: ComponentChildren;
}

export function Issued({
  site,
  wallet,
  card,
  renews,
  issuers,
  next,
  children,
}: IssuedProps): VNode {
  const signers = issuers.flatMap(({ state }, k) =>
    state === 'answered' ? issuerName(site, k + 1) : [],
  );
  const isRenewal = renews && !renews.revoked;
  return (
    <Screen title={isRenewal ? 'Your card is renewed' : 'Your card is ready'}>
      <div class="columns outcome">
        <Card card={card} site={site} />
        <div class="stack">
          <p>
            {listOf(signers)} signed it, and your wallet has checked their signature. They will not
            learn where or when you show it.
          </p>
          {isRenewal && card.expires <= renews.expires && (
            <Notice tone="warn">The issuers allow no later expiry for now.</Notice>
          )}
          <Button fit onClick={next.onClick}>
            {next.label}
          </Button>
        </div>
      </div>
      <BackupReminder wallet={wallet} cards={[card]} />
      {children}
    </Screen>
  );
}
