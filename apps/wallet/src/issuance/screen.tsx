import type { Credential, CredentialDefinition, Wallet } from '@quorate/sdk';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';

import { BackupReminder } from '../backup/reminder.js';
import { labelsOf } from '../cards/labels.js';
import { NewVersion } from '../cards/versions.js';
import { AccountControls } from '../demo/account.js';
import { IssuerSwitches } from '../demo/switches.js';
import { codeOf } from '../shared/errors.js';
import type { Site } from '../shared/site.js';
import { Button, Notice, Screen, useAction, type Back } from '../ui/index.js';
import { fieldsOf, type CardField } from './fields.js';
import { RequestForm } from './form.js';
import { issue, type CardRequest, type Issuance } from './issue.js';
import { Issuers } from './issuers.js';
import { Issued, Waiting, type Next } from './outcome.js';
import { SharedClaims } from './shared-claims.js';
import { SignInPanel, type SignedIn } from './sign-in.js';
import { Trouble } from './trouble.js';
import './issuance.css';

interface Props {
  site: Site;
  wallet: Wallet;
  /** The type to get. Unless it is given, the user chooses among those that the issuers offer. */
  type?: string | undefined;
  /** The card that the new one replaces. */
  renews?: Credential | undefined;
  back: Back;
  /** The button that leads on from the finished card. */
  next: Next;
}

export function IssuanceScreen(props: Props): VNode {
  const { site, renews, back } = props;
  const [chosen, choose] = useState<string>();
  const wanted = renews?.type ?? props.type ?? chosen;
  const offered = site.file.credentials.filter(({ type }) => type === (wanted ?? type));
  const [definition] = offered;
  if (definition && offered.length === 1) {
    const toChoice = { label: 'All cards', onClick: () => choose(undefined) };
    return <Steps {...props} definition={definition} back={chosen ? toChoice : back} />;
  }
  return (
    <Screen title="Get a card" back={back}>
      {offered.length === 0 && <Notice>The issuers offer no such card.</Notice>}
      <div class="row">
        {offered.map(({ type }) => (
          <Button kind="secondary" icon="card" onClick={() => choose(type)}>
            {labelsOf(site, { committee: site.committee, type }).type}
          </Button>
        ))}
      </div>
    </Screen>
  );
}

/** Sign in, fill in the rest, wait, and see what came of it. */
function Steps(props: Props & { definition: CredentialDefinition }): VNode {
  const { site, wallet, definition, renews, back, next } = props;
  const [{ type }, { file, committee }] = [definition, site];
  const labels = labelsOf(site, { committee, type });
  const fields = fieldsOf(definition, labels);
  const providers = (file.providers ?? []).filter(({ types }) => types?.includes(type) ?? true);
  const [signedIn, setSignedIn] = useState<SignedIn>();
  const [request, setRequest] = useState<CardRequest>({
    attributes: renews?.attributes ?? {},
    hideSignature: false,
  });
  const [issuance, setIssuance] = useState<Issuance>();
  const { run } = useAction();

  const startOver = (): void => {
    setSignedIn(undefined);
    setIssuance(undefined);
  };
  const start = (asked: CardRequest): void => {
    setRequest(asked);
    const { token } = signedIn ?? {};
    if (token && token.expires.getTime() <= Date.now()) return startOver();
    run(() =>
      issue(site, wallet, { ...asked, type, renews, token }, setIssuance).then(setIssuance),
    );
  };
  const switches = site.demo && <IssuerSwitches site={site} />;

  if (!issuance) {
    const typed = fields.filter((field) => isTyped(field, signedIn, site, type));
    const action = renews?.revoked ? 'Replace' : renews ? 'Renew' : 'Get';
    const given = fields.filter((field) => !typed.includes(field));
    return (
      <Screen
        key={!signedIn}
        title={signedIn ? 'Check your details' : `${action} your ${labels.type}`}
        back={signedIn ? { label: 'Use another account', onClick: startOver } : back}
        lead={`It comes from ${labels.committee}. It takes ${file.threshold} of the ${file.issuers.length} issuers to sign it, so none can do so alone.`}
      >
        {renews && <NewVersion site={site} card={renews} />}
        <BackupReminder wallet={wallet} cards={[]} />
        <div class="columns">
          {providers.length > 0 && !signedIn ? (
            <SignInPanel site={site} type={type} providers={providers} onSignedIn={setSignedIn} />
          ) : (
            <RequestForm
              labels={labels}
              fields={typed}
              known={Object.fromEntries(given.map(({ name }) => [name, valueOf(signedIn, name)]))}
              start={request}
              verb={`${action} card`}
              onSubmit={start}
            >
              {signedIn && <SharedClaims {...signedIn} />}
            </RequestForm>
          )}
          {switches}
        </div>
      </Screen>
    );
  }

  const { step, card, issuers, error } = issuance;
  const details = (
    <Issuers {...{ site, labels, issuance, request, fields }} provider={signedIn?.provider.name} />
  );
  if (card) return <Issued {...{ site, wallet, card, renews, issuers, next }}>{details}</Issued>;
  if (step !== 'done' && step !== 'failed') return <Waiting step={step}>{details}</Waiting>;
  return (
    <Screen title="No card was issued" back={back}>
      <div class="columns">
        <div class="stack">
          <Trouble site={site} error={error} />
          <div class="row">
            <Button onClick={() => start(request)}>Try again</Button>
            <Button kind="secondary" onClick={() => setIssuance(undefined)}>
              Change details
            </Button>
          </div>
        </div>
        {site.demo && signedIn && codeOf(error) === 'refused' ? (
          <AccountControls sub={String(signedIn.token.claims.sub)} />
        ) : (
          switches
        )}
      </div>
      {details}
    </Screen>
  );
}

/** With a sign-in, the user types only what the provider does not give and no issuer holds against it. */
function isTyped(
  { name, hidden, owner }: CardField,
  signedIn: SignedIn | undefined,
  { file }: Site,
  type: string,
): boolean {
  if (!signedIn) return true;
  const marked = new Map(Object.entries(file.selfAsserted ?? {})).get(type)?.includes(name);
  return !Object.hasOwn(signedIn.known, name) && Boolean(hidden ?? owner ?? marked);
}

function valueOf(signedIn: SignedIn | undefined, name: string): SignedIn['known'][string] {
  return signedIn && Object.hasOwn(signedIn.known, name) ? signedIn.known[name] : undefined;
}
