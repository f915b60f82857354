import type { LegStatus } from '@quorate/swap';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';

import { Input } from '../ui/index.js';
import type { Services } from './engine.js';
import { plainMessage } from './plain-words.js';

export interface PayoutChoice {
  field: VNode;
  /** By chain. Gives nothing, and marks the field, if what is typed is no address. */
  read: () => Record<string, string> | undefined;
}

/** Lets the user name the address that a swap pays. */
export function usePayout({ demo, account }: Services): PayoutChoice {
  const [{ text, fault }, setEntry] = useState<{ text: string; fault?: string }>({ text: '' });
  const read = (): Record<string, string> | undefined => {
    const address = text.trim() || account.address;
    try {
      return Object.fromEntries(
        demo.chains.map((chain) => [chain.id, chain.checkAddress(address)]),
      );
    } catch (error) {
      return void setEntry({ text, fault: plainMessage(demo, error) });
    }
  };
  const field = (
    <Input
      label="Send my coins to (optional)"
      hint="An address of yours, for what you get and any refund. Leave it empty for this browser’s account."
      value={text}
      error={fault}
      onValue={(typed) => setEntry({ text: typed })}
    />
  );
  return { field, read };
}

/** Where a leg's coins go or went. */
export function Payout({ services, leg }: { services: Services; leg: LegStatus }): VNode | null {
  const { payout } = leg.stage === 'refunded' || leg.stage === 'refunding' ? leg.give : leg.take;
  const isPaid = leg.stage === 'swapped' || leg.stage === 'refunded';
  const isHere = payout.toLowerCase() === services.account.address.toLowerCase();
  if (leg.stage === 'cancelled' || leg.stage === 'lost' || (isHere && !isPaid)) return null;
  return (
    <p class="small payout">
      {isPaid ? 'The coins went to' : 'Your coins will go to'} <code>{payout}</code>
      {isHere
        ? ', this browser’s account.'
        : '. That is not this browser’s account, so your balances here leave them out.'}
    </p>
  );
}
