import type { Fee } from '@quorate/swap';
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';

import { Facts, Notice } from '../ui/index.js';
import type { Services } from './engine.js';
import { plainMessage } from './plain-words.js';
import { roundedUp } from './rounding.js';

const NAMES: Record<Exclude<Fee['kind'], 'sending'>, string> = {
  lock: 'Locking your coins',
  advance: 'Paying for their claim',
  claim: 'Claiming theirs',
  refund: 'A refund',
};

/** What accepting an offer would cost at present prices. */
export function Fees({ services, offer }: { services: Services; offer: string }): VNode {
  const { demo, swaps } = services;
  const [{ fees, fault }, setQuote] = useState<{ fees?: Fee[]; fault?: string }>({});
  useEffect(() => {
    const leaving = new AbortController();
    swaps.quote(offer, { signal: leaving.signal }).then(setQuote, (error: unknown) => {
      if (!leaving.signal.aborted) setQuote({ fault: plainMessage(demo, error) });
    });
    return () => leaving.abort();
  }, [demo, swaps, offer]);
  const textOf = (fee: Fee): string => {
    const amount = demo.format({ ...fee, amount: roundedUp(fee.amount) });
    if (fee.payer === 'them') return 'Paid by them';
    return fee.ifRefunded ? `${amount}, only if the swap fails` : amount;
  };
  const nameOf = ({ kind, symbol }: Fee): string =>
    kind === 'sending' ? `Sending on the ${symbol} chain` : NAMES[kind];
  return (
    <section class="stack tight" aria-labelledby="fees">
      <h2 id="fees">Fees at present prices</h2>
      {fault && <Notice tone="warn">{fault}</Notice>}
      {!fees && !fault && <p class="muted">Asking the chains…</p>}
      {fees && <Facts rows={fees.map((fee) => [nameOf(fee), textOf(fee)])} />}
    </section>
  );
}
