import type { Credential, CredentialDefinition, Wallet } from '@quorate/sdk';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';

import { BackupReminder } from '../backup/reminder.js';
import { Card } from '../cards/card.js';
import { labelOf, listOf } from '../cards/format.js';
import { IssuerSwitches } from '../demo/switches.js';
import { codeOf } from '../shared/errors.js';
import type { Site } from '../shared/site.js';
import { Busy, Button, Failure, Notice, Screen, useAction } from '../ui/index.js';
import { fieldsOf } from './fields.js';
import { RequestForm } from './form.js';
import { issue, type Issuance, type IssuerPart, type CardRequest } from './issue.js';
import { Issuers } from './issuers.js';
import './issuance.css';

const STEPS = {
  connecting: 'Reaching the issuers…',
  preparing: 'Hiding what they must not see…',
  signing: 'The issuers are signing together…',
  verifying: 'Checking their signature…',
};

interface Props {
  site: Site;
  wallet: Wallet;
  /** The card to renew. It is deleted once the new one is stored. */
  replaces?: Credential | undefined;
  back?: { href: string; label: string };
  onStored?: () => Promise<void>;
  /** The button that leads on from the finished card. */
  next: { label: string; onClick: () => void };
}

export function IssuanceScreen({ site, wallet, back, onStored, next, ...props }: Props): VNode {
  const definition = site.file.credentials[0] as CredentialDefinition;
  const fields = fieldsOf(definition);
  const [replaces] = useState(props.replaces);
  const [request, setRequest] = useState<CardRequest>(() => ({
    type: definition.type,
    attributes: Object.fromEntries(
      fields.map(({ name }) => [name, String(replaces?.attributes[name] ?? '')]),
    ),
    hideSignature: false,
  }));
  const [issuance, setIssuance] = useState<Issuance>();
  const action = useAction();
  const start = (): void =>
    action.run(async () => {
      const outcome = await issue(site, wallet, request, setIssuance);
      try {
        if (outcome.card && replaces) await wallet.remove(replaces.id);
      } finally {
        await onStored?.();
        setIssuance(outcome);
      }
    });
  const switches = site.demo && <IssuerSwitches site={site} />;
  const { threshold, issuers } = site.file;

  if (!issuance) {
    return (
      <Screen
        title={`${replaces ? 'Renew' : 'Get'} your ${labelOf(definition.type)}`}
        back={back}
        lead={`Any ${threshold} of ${issuers.length} independent issuers sign it together, and none can do so alone.${site.demo ? ' These demo issuers sign whatever you type, so make something up.' : ''}`}
      >
        <div class="columns">
          <RequestForm
            fields={fields}
            request={request}
            verb={replaces ? 'Renew card' : 'Get card'}
            onChange={setRequest}
            onSubmit={start}
          />
          {switches}
        </div>
      </Screen>
    );
  }

  const { step, card, error } = issuance;
  const details = <Issuers issuance={issuance} request={request} fields={fields} />;
  if (card) {
    return (
      <Screen title={replaces ? 'Your card is renewed' : 'Your card is ready'}>
        <div class="columns outcome">
          <Card card={card} site={site} />
          <div class="stack">
            <p>
              Issuers {listOf(numbersOf(issuance, 'answered'))} signed it, and your wallet has
              checked their signature. They will not learn where or when you show it.
            </p>
            <Failure title="The old card is still there" error={action.error} />
            <Button fit onClick={next.onClick}>
              {next.label}
            </Button>
          </div>
        </div>
        <BackupReminder wallet={wallet} cards={[card]} />
        {details}
      </Screen>
    );
  }
  if (step === 'done' || step === 'failed') {
    const silent = numbersOf(issuance, 'failed');
    return (
      <Screen title="No card was issued" back={back}>
        <div class="columns">
          <div class="stack">
            {codeOf(error) === 'no-quorum' && silent.length > 0 ? (
              <Notice tone="bad" title="Too few issuers answered">
                It takes {threshold} of the {issuers.length}, and nothing came from{' '}
                {silent.length > 1 ? 'issuers' : 'issuer'} {listOf(silent)}. The cards that you have
                still work.
              </Notice>
            ) : (
              <Failure error={error} />
            )}
            <div class="row">
              <Button onClick={start}>Try again</Button>
              <Button kind="secondary" onClick={() => setIssuance(undefined)}>
                Change details
              </Button>
            </div>
          </div>
          {switches}
        </div>
        {details}
      </Screen>
    );
  }
  const steps = Object.keys(STEPS);
  return (
    <Screen title="Getting your card">
      <div class="panel stack">
        <Busy>{STEPS[step]}</Busy>
        <progress aria-label="Progress" max={steps.length + 1} value={steps.indexOf(step) + 1} />
      </div>
      {details}
    </Screen>
  );
}

function numbersOf({ issuers }: Issuance, wanted: IssuerPart['state']): number[] {
  return issuers.flatMap(({ state }, index) => (state === wanted ? [index + 1] : []));
}
