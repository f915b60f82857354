import type { Credential, Presentation, Preview } from '@quorate/sdk';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';

import { ExpiryReminder } from '../cards/expiry.js';
import { isSuperseded } from '../cards/versions.js';
import { thisDevice } from '../shared/device.js';
import { Button, Failure, Notice, Screen, useAction, UserText } from '../ui/index.js';
import { CardChoice } from './card-choice.js';
import { Consent } from './consent.js';
import type { Asked } from './obstacle.js';
import { Leave, RequestOrigin } from './parts.js';
import { idsOf, type Answerable } from './reading.js';
import { endingAfter, type Ending } from './ending.js';
import type { Errand } from './unable.js';

/** For which Share waits after a change, lest a press that was meant for the old card send the new. */
const PAUSE_MS = 1000;

interface Props extends Omit<Asked, 'cards'> {
  reading: Answerable;
  /** How often other cards have taken the place of those on show, without the user's doing. */
  changes: number;
  onPick: (preview: Preview) => void;
  onErrand: (errand: Errand) => void;
  /** While this is set, the request is not read anew. Afterwards it is. */
  onHold: (isHeld: boolean) => void;
  onEnd: (ending: Ending) => void;
}

export function ShareScreen(props: Props): VNode {
  const { site, wallet, request, reading, changes, onPick, onErrand, onHold, onEnd } = props;
  const { preview, cards } = reading;
  const { busy, error, run } = useAction();
  const [seen, setSeen] = useState(0);
  useLayoutEffect(() => {
    const timer = setTimeout(() => setSeen(changes), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [changes]);

  const sent = useRef<Presentation>(undefined);
  const present = async (): Promise<Presentation | undefined> => {
    const credentials = idsOf(preview);
    const how = { device: thisDevice(), allowRepeat: preview.ticket?.mayRepeat };
    const presentation = await wallet.present(request.json, {
      origin: request.origin,
      credentials,
      ...how,
    });
    // If another tab has removed or renewed one of two cards meanwhile, they may have changed places.
    const orderIn = (all: Credential[]): string =>
      String(all.map(({ id }) => id).filter((id) => credentials.includes(id)));
    return orderIn(await wallet.credentials()) === orderIn(cards) ? presentation : undefined;
  };
  const share = async (): Promise<void> => {
    try {
      onHold(true);
      sent.current ??= await present();
    } catch (error) {
      throw new Error('Your wallet could not make this answer, and sent nothing.', {
        cause: error,
      });
    } finally {
      // A spent ticket is not given back, so its answer is kept for another try.
      if (!sent.current || !preview.ticket) onHold(false);
    }
    const presentation = sent.current;
    if (!preview.ticket) sent.current = undefined;
    if (presentation) onEnd(await endingAfter(request.answer(presentation)));
  };

  return (
    <Screen title="Share with this site?">
      <div class="stack">
        <RequestOrigin request={request} />
        {preview.purpose !== undefined && (
          <figure class="purpose stack tight">
            <figcaption class="muted small">
              In the site’s own words, which nobody has checked
            </figcaption>
            <blockquote>
              <UserText text={preview.purpose} />
            </blockquote>
          </figure>
        )}
        <Consent site={site} preview={preview} cards={cards}>
          <CardChoice site={site} {...reading} onPick={onPick} isFixed={busy || !!sent.current} />
        </Consent>
        {cards
          .filter((card) => idsOf(preview).includes(card.id) && !isSuperseded(card, cards))
          .map((card) => (
            <ExpiryReminder
              key={card.id}
              site={site}
              card={card}
              onRenew={() => busy || sent.current || onErrand({ renews: card })}
            />
          ))}
        {changes > 0 && (
          <Notice key={changes} tone="bad" title="Your cards have changed">
            Check again what the site will see.
          </Notice>
        )}
        <Failure error={error} />
        <div class="choice">
          <Leave label="Decline" />
          <Button busy={busy || seen !== changes} onClick={() => run(share)}>
            {busy ? 'Proving…' : 'Share'}
          </Button>
        </div>
      </div>
    </Screen>
  );
}
