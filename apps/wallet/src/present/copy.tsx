// Answers a site that asks for a card's W3C copy.

import type { Credential, Wallet } from '@quorate/sdk';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';

import { BearerWarning } from '../cards/bearer.js';
import { listOf, rowsOf } from '../cards/format.js';
import { labelsOf } from '../cards/labels.js';
import { IssuanceScreen } from '../issuance/screen.js';
import { useCards } from '../shared/changes.js';
import type { Site } from '../shared/site.js';
import { Button, Facts, Failure, Notice, Screen, useAction } from '../ui/index.js';
import { Summary } from './card-choice.js';
import { Part } from './consent.js';
import { EndingScreen, endingAfter, type Ending } from './ending.js';
import type { Obstacle } from './obstacle.js';
import { Leave, RequestOrigin } from './parts.js';
import type { CopyRequest } from './request.js';
import { Unable, type Errand } from './unable.js';

interface Props {
  site: Site;
  wallet: Wallet;
  request: CopyRequest;
}

export function CopyScreen(props: Props): VNode | null {
  const { site, wallet, request } = props;
  const { cards, error } = useCards(wallet);
  const [errand, setErrand] = useState<Errand>();
  const [ending, setEnding] = useState<Ending>();
  if (ending) return <EndingScreen ending={ending} />;
  if (errand) {
    const onClick = (): void => setErrand(undefined);
    return (
      <IssuanceScreen
        {...{ site, wallet, ...errand }}
        back={{ label: 'Back to the request', onClick }}
        next={{ label: 'Continue', onClick }}
      />
    );
  }
  if (error !== undefined) return <Unable {...props} obstacle={{ kind: 'wallet' }} />;
  if (!cards) return null;
  // The request names no issuers, and the demo's shop knows none from an earlier run.
  const usable = cards.filter(({ committee }) => !site.demo || committee === site.committee);
  const fitting = usable.filter(request.fits).reverse();
  if (fitting.length > 0) return <ShareCopy {...props} fitting={fitting} onEnd={setEnding} />;
  return <Unable {...props} obstacle={obstacleTo(request, site, cards)} onErrand={setErrand} />;
}

function obstacleTo({ fits }: CopyRequest, site: Site, cards: Credential[]): Obstacle {
  const w3c = { expires: new Date(Date.now() + 86_400_000) };
  const offered = site.file.credentials.find(
    (definition) => definition.w3c && fits({ ...definition, w3c }),
  );
  if (!offered) return { kind: 'unknown-card' };
  const ofType = cards.filter(({ type }) => type === offered.type);
  const card = ofType.findLast(({ committee }) => committee === site.committee);
  if (card) return { kind: 'no-copy', card };
  return { kind: 'missing', type: offered.type, hasOther: ofType.length > 0 };
}

function ShareCopy(
  props: Props & { fitting: Credential[]; onEnd: (ending: Ending) => void },
): VNode {
  const { site, wallet, request, fitting, onEnd } = props;
  const { disclose, presentationHeader } = request;
  // It stays on show if another tab takes it away, so that Share never sends one that the user has not seen.
  const [card, choose] = useState(fitting[0] as Credential);
  const isGone = !fitting.some(({ id }) => id === card.id);
  const { busy, error, run } = useAction();
  const share = async (): Promise<void> => {
    const derived = await import('@quorate/sdk/w3c')
      .then(({ deriveW3c }) =>
        deriveW3c({ wallet, credential: card.id, disclose, presentationHeader }),
      )
      .catch((cause: unknown) => {
        throw new Error('Your wallet could not make this answer, and sent nothing.', { cause });
      });
    onEnd(await endingAfter(request.answer(derived)));
  };

  const labels = labelsOf(site, card);
  const all = labels.sorted(card.attributes);
  const shown = rowsOf(Object.fromEntries(all.filter(([name]) => disclose.includes(name))), labels);
  const kept = all.flatMap(([name]) => (disclose.includes(name) ? [] : labels.attribute(name)));
  return (
    <Screen title="Share with this site?">
      <div class="stack">
        <RequestOrigin request={request} />
        <div class="panel consent">
          <Part icon="card" title={`A copy of your ${labels.type}`}>
            <p>
              From {labels.committee}
              <span class="hint">
                The site learns which group of issuers signed it. The copy stays in your wallet.
              </span>
            </p>
            {(fitting.length > 1 || isGone) && (
              <div class="stack tight" role="radiogroup" aria-label="Which card">
                {fitting.map((each) => (
                  <label key={each.id} class="card-option">
                    <input
                      type="radio"
                      name="card"
                      checked={each.id === card.id}
                      disabled={busy}
                      onChange={() => choose(each)}
                    />
                    <Summary site={site} card={each} among={fitting} />
                  </label>
                ))}
              </div>
            )}
          </Part>
          <Part icon="eye" title="It will see">
            {shown.length > 0 ? <Facts rows={shown} /> : <p>None of your details.</p>}
          </Part>
          {kept.length > 0 && (
            <Part icon="hidden" title="It will learn nothing of">
              <p>{listOf(kept)}</p>
            </Part>
          )}
        </div>
        {card.w3c && <BearerWarning expires={card.w3c.expires} />}
        {isGone && (
          <Notice tone="bad" title="Your cards have changed">
            Choose a card, and check again what the site will see.
          </Notice>
        )}
        <Failure error={error} />
        <div class="choice">
          <Leave label="Decline" />
          <Button busy={busy} disabled={isGone} onClick={() => run(share)}>
            {busy ? 'Proving…' : 'Share'}
          </Button>
        </div>
      </div>
    </Screen>
  );
}
