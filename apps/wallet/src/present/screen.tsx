import type { Credential, PresentationRequest, Preview, Wallet } from '@quorate/sdk';
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';

import { validityOf } from '../cards/card.js';
import { labelsOf } from '../cards/labels.js';
import { codeOf } from '../shared/errors.js';
import { IssuanceScreen } from '../issuance/screen.js';
import type { Site } from '../shared/site.js';
import { Busy, Button, Failure, Notice, Screen, useAction } from '../ui/index.js';
import { Consent } from './consent.js';
import type { SiteRequest } from './opener.js';
import './present.css';

type State =
  | { step: 'reading' | 'issuing' | 'shared' }
  | { step: 'consent'; siteRequest: SiteRequest; cards: Credential[]; preview: Preview }
  | { step: 'unable'; siteRequest: SiteRequest; cards: Credential[]; error: unknown };

interface Props {
  site: Site;
  wallet: Wallet;
  siteRequest: Promise<SiteRequest>;
}

/** Every way of not sharing ends alike, with the user closing the window and no message. */
const leave = (): void => window.close();

const idsOf = ({ credentials }: Preview): string[] => credentials.map(({ id }) => id);

export function PresentScreen({ site, wallet, siteRequest: arriving }: Props): VNode {
  const [state, setState] = useState<State>({ step: 'reading' });
  const { busy, error, run } = useAction();
  const read = async (): Promise<void> => {
    const siteRequest = await arriving;
    let cards: Credential[] = [];
    try {
      cards = await wallet.credentials();
      const preview = await wallet.preview(siteRequest.json, { origin: siteRequest.origin });
      setState({ step: 'consent', siteRequest, cards, preview });
    } catch (error) {
      setState({ step: 'unable', siteRequest, cards, error });
    }
  };
  useEffect(() => void (state.step === 'reading' && read()), [state.step]);
  const close = (
    <Button kind="secondary" onClick={leave}>
      Close
    </Button>
  );

  switch (state.step) {
    case 'reading':
      return (
        <Screen title="One moment">
          <Busy>Reading the site’s request…</Busy>
        </Screen>
      );
    case 'issuing': {
      const next = { label: 'Continue', onClick: () => setState({ step: 'reading' }) };
      return (
        <IssuanceScreen site={site} wallet={wallet} back={{ ...next, label: 'Back' }} next={next} />
      );
    }
    case 'shared':
      return (
        <Screen title="Shared" lead="Your answer has been sent. You can close this window.">
          {close}
        </Screen>
      );
    case 'unable': {
      const { reason, canGetCard } = explain(site, state);
      return (
        <Screen title={canGetCard ? 'You need a card first' : 'Your wallet cannot answer'}>
          <RequestOrigin origin={state.siteRequest.origin} />
          {reason ? <Notice tone="warn">{reason}</Notice> : <Failure error={state.error} />}
          <p class="muted">
            The site has been told nothing. If you close this window, it will not learn why.
          </p>
          <div class="choice">
            {close}
            {canGetCard && (
              <Button onClick={() => setState({ step: 'issuing' })}>Get a card</Button>
            )}
          </div>
        </Screen>
      );
    }
    case 'consent': {
      const { siteRequest, preview, cards } = state;
      const share = async (): Promise<void> => {
        const options = { origin: siteRequest.origin, credentials: idsOf(preview) };
        const presentation = await wallet.present(siteRequest.json, options);
        // If another tab has removed one of two cards meanwhile, the other may have taken its place.
        if (
          String(idsOf(await wallet.preview(siteRequest.json, options))) !== String(idsOf(preview))
        )
          return setState({ step: 'reading' });
        siteRequest.answer(presentation);
        setState({ step: 'shared' });
      };
      return (
        <Screen title="Share with this site?">
          <div class="stack">
            <RequestOrigin origin={preview.origin} />
            <Consent site={site} preview={preview} cards={cards} />
            <Failure error={error} />
            <div class="choice">
              <Button kind="secondary" onClick={leave}>
                Decline
              </Button>
              <Button busy={busy} onClick={() => run(share)}>
                {busy ? 'Proving…' : 'Share'}
              </Button>
            </div>
          </div>
        </Screen>
      );
    }
  }
}

function RequestOrigin({ origin }: { origin: string }): VNode {
  return (
    <p class="request-origin">
      <span class="muted small">Your browser says the request comes from</span>
      <strong>{origin}</strong>
    </p>
  );
}

function explain(
  site: Site,
  { siteRequest, cards, error }: Extract<State, { step: 'unable' }>,
): { reason?: string; canGetCard?: boolean } {
  const code = codeOf(error);
  if (code === 'unsatisfied') return { reason: 'Your card does not meet what the site asks for.' };
  if (code === 'malformed' || code === 'limit-exceeded')
    return { reason: 'The site’s request is not one that a wallet can read.' };
  if (code !== 'no-credential' && code !== 'expired') return {};

  // With these codes, the SDK has found the request well formed.
  const { credentials: asked } = JSON.parse(siteRequest.json) as PresentationRequest;
  const type = site.file.credentials[0]?.type ?? '';
  if (!asked.every((each) => each.type === type && each.committees.includes(site.committee))) {
    return code === 'expired'
      ? {}
      : { reason: 'The site asks for a card that you do not have, and these issuers do not give.' };
  }
  const validities = cards
    .filter((card) => card.type === type)
    .map((each) => validityOf(each, site));
  const label = labelsOf(site, { committee: site.committee, type }).type;
  if (code === 'expired') {
    return validities.includes('valid')
      ? { reason: 'The request is out of date. Close this window and try again on the site.' }
      : { reason: `Your ${label} has expired.`, canGetCard: true };
  }
  const reason =
    validities.length > 0 && site.demo
      ? `Your ${label} is from an earlier run of the demo, whose keys are gone. A new one takes a moment.`
      : `The site asks for your ${label}, and you have none that it accepts.`;
  return { reason, canGetCard: true };
}
