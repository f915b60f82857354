import type { Preview } from '@quorate/sdk';
import type { VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';

import { ExpiryReminder } from '../cards/expiry.js';
import { codeOf } from '../shared/errors.js';
import { Button, Failure, Notice, Screen, useAction, UserText } from '../ui/index.js';
import { CardChoice } from './card-choice.js';
import { Consent } from './consent.js';
import type { Asked } from './obstacle.js';
import { Leave, RequestOrigin } from './parts.js';
import { idsOf, isSame, type Answerable } from './reading.js';
import { endingOf, type Ending } from './ending.js';
import type { Errand } from './unable.js';

/** For which Share waits after a change, lest a press that was meant for the old card send the new. */
const PAUSE_MS = 1000;

interface Props extends Omit<Asked, 'cards'> {
  reading: Answerable;
  /** How often other cards have taken the place of those on show, without the user's doing. */
  changes: number;
  onPick: (preview: Preview) => void;
  onErrand: (errand: Errand) => void;
  /** What is on show can no longer be shared. */
  onStale: () => void;
  onEnd: (ending: Ending) => void;
}

export function ShareScreen(props: Props): VNode {
  const { site, wallet, request, reading, changes, onPick, onErrand, onStale, onEnd } = props;
  const { preview, cards } = reading;
  const { busy, error, run } = useAction();
  const [seen, setSeen] = useState(0);
  useLayoutEffect(() => {
    const timer = setTimeout(() => setSeen(changes), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [changes]);

  const share = async (): Promise<void> => {
    const options = { origin: request.origin, credentials: idsOf(preview) };
    let presentation;
    try {
      presentation = await wallet.present(request.json, options);
      // If another tab has removed one of two cards meanwhile, the other may have taken its place.
      if (!isSame(preview, await wallet.preview(request.json, options))) return onStale();
    } catch (error) {
      onStale();
      throw new Error('Your wallet could not make this answer, and sent nothing.', {
        cause: error,
      });
    }
    try {
      await request.answer(presentation);
      onEnd(request.via === 'link' ? 'accepted' : 'unconfirmed');
    } catch (error) {
      const ending = endingOf(codeOf(error));
      if (ending) return onEnd(ending);
      const message =
        'The site has not confirmed your answer. Check your connection, or wait a minute, and share again.';
      throw new Error(message, { cause: error });
    }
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
          <CardChoice site={site} {...reading} onPick={onPick} isFixed={busy} />
        </Consent>
        {cards
          .filter(({ id }) => idsOf(preview).includes(id))
          .map((card) => (
            <ExpiryReminder
              key={card.id}
              site={site}
              card={card}
              onRenew={() => busy || onErrand({ renews: card })}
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
