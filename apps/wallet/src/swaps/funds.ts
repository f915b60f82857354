// Finds out before a swap begins whether the user can pay for all of it.

import type { Coins, Swap, Trade } from '@quorate/swap';

import { InsufficientFunds, total } from './account.js';
import { runningSwaps, type Services } from './engine.js';
import { destinationsOf } from './payments.js';
import { plainly } from './plain-words.js';

const SHOWN_DECIMALS = 4;

/** Counts the coins, the deposits for fees, the cost of sending both, and what other swaps will ask. */
export async function expectFundsFor(services: Services, trades: readonly Trade[]): Promise<void> {
  const { demo, account, swaps } = services;
  const promised = runningSwaps(services).flatMap(unpaidTrades);
  const all = [...trades, ...promised];
  const { needs } = await plainly(demo, swaps.quote(all, { advance: true }));
  for (const need of needs) {
    const balance = await account.balance(need);
    if (balance >= need.amount) continue;

    const given = (list: readonly Trade[]): bigint =>
      total(
        list.map(({ give }) => give),
        need,
      );
    const step = 10n ** BigInt(need.decimals - SHOWN_DECIMALS);
    const fees = need.amount - given(all);
    const text = (amount: bigint): string => demo.format({ ...need, amount });
    const parts = [
      given(trades) > 0n && `${text(given(trades))} to swap`,
      given(promised) > 0n && `${text(given(promised))} for your other swaps`,
      fees > 0n && `about ${text((fees / step + 1n) * step)} for fees`,
    ].filter((part) => part !== false);
    const list = new Intl.ListFormat('en-GB').format(parts);
    throw new InsufficientFunds(`You need ${list}, and have ${text(balance - (balance % step))}.`);
  }
}

function unpaidTrades({ id, status }: Swap): Trade[] {
  const coins = ({ chain, token, amount }: Coins): Coins => ({ chain, token, amount });
  const unlocked = status.legs.filter(
    ({ waitingFor, give }) => waitingFor && give.state === 'empty',
  );
  const locked = status.legs.filter(({ give }) => give.state !== 'empty');
  // A payment leaves the balance a moment before its escrow shows it.
  const paid = destinationsOf(id).filter(({ purpose, sent }) => purpose === 'escrow' && sent);
  return unlocked
    .slice(Math.max(0, paid.length - locked.length))
    .map(({ give, take }) => ({ give: coins(give), take: coins(take) }));
}
