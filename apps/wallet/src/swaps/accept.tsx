import { readOffer, type OfferTerms } from '@quorate/swap';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';

import { Button, Field, Form, Screen } from '../ui/index.js';
import { WithBalances } from './balances.js';
import type { Services } from './engine.js';
import { plainMessage } from './plain-words.js';
import { Review } from './review.js';
import { BACK } from './routes.js';

type Reading = { text: string; terms?: OfferTerms; fault?: string };

/** `linked` is the offer that the address holds, or empty if one is to be pasted. */
export function Accept({ services, linked }: { services: Services; linked: string }): VNode {
  const [{ text, terms, fault }, setReading] = useState<Reading>(() =>
    linked ? read(services, linked) : { text: '' },
  );
  return (
    <Screen
      title={terms ? 'Check the offer' : 'Accept an offer'}
      back={BACK}
      lead={
        terms
          ? 'An offer names no person, so be sure who sent it. Accepting pays nothing yet.'
          : 'Paste what the other side sent you. You see the terms before you agree to anything.'
      }
    >
      <WithBalances services={services}>
        {terms ? (
          <Review services={services} offer={text} terms={terms} />
        ) : (
          <Form class="panel stack" onSubmit={() => setReading(read(services, text))}>
            <Field label="Offer link or text" error={fault}>
              {(control) => (
                <textarea
                  {...control}
                  class="offer-text"
                  rows={5}
                  spellcheck={false}
                  value={text}
                  onInput={(event) => setReading({ text: event.currentTarget.value })}
                />
              )}
            </Field>
            <Button fit type="submit">
              See the terms
            </Button>
          </Form>
        )}
      </WithBalances>
    </Screen>
  );
}

function read({ demo }: Services, text: string): Reading {
  if (text.trim() === '') return { text, fault: 'Paste an offer first.' };
  try {
    const terms = readOffer(text);
    for (const coins of [terms.give, terms.take]) demo.asset(coins);
    if (demo.isOfThisRun(text)) return { text, terms };
    return { text, fault: 'This offer is from another run of the demo. Ask for a new one.' };
  } catch (error) {
    return { text, fault: plainMessage(demo, error) };
  }
}
