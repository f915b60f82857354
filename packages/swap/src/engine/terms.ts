import { fromHex, QuorateError } from '@quorate/sdk/internal/runtime';

import type { Chain, Escrow } from '../chain.js';
import type { LegKeys } from '../keys.js';
import { decodeOffer, type Coins, type Offer } from '../offer.js';
import type { Leg, Role, Side, SwapState } from '../state.js';
import { schedule } from '../timing.js';

/** What never changes about a leg. */
export interface Terms {
  role: Role;
  offer: Offer;
  keys: LegKeys;
  coins: Record<Side, Coins>;
  chains: Record<Side, Chain>;
  /** The counterparty's escrow, whose lock opens first. */
  early: Side;
  schedule: ReturnType<typeof schedule>;
}

export function findChain(chains: readonly Chain[], id: unknown): Chain {
  const chain = chains.find((each) => each.id === id);
  if (chain) return chain;
  const known = chains.map((each) => each.id).join(', ');
  throw new QuorateError(
    'unknown-chain',
    `The chain ${JSON.stringify(id)} is not among those given (${known}). Add it to chains.`,
  );
}

/** Throws unless a swap's chains are all known. */
export function expectChains({ legs }: SwapState, known: readonly Chain[]): void {
  for (const { chooser, counterparty } of legs.map(({ offer }) => decodeOffer(offer)))
    for (const { chain } of [chooser, counterparty]) findChain(known, chain);
}

export function termsOf(role: Role, text: string, keys: LegKeys, known: readonly Chain[]): Terms {
  const offer = decodeOffer(text);
  const early = role === 'chooser' ? 'theirs' : 'own';
  const coins = {
    own: offer[role],
    theirs: role === 'chooser' ? offer.counterparty : offer.chooser,
  };
  const chains = {
    own: findChain(known, coins.own.chain),
    theirs: findChain(known, coins.theirs.chain),
  };
  return {
    role,
    offer,
    keys,
    coins,
    chains,
    early,
    schedule: schedule(offer.timing, chains[early]),
  };
}

/** Both escrows, built from our own record of the terms and never from the peer's word. */
export function escrowsOf(
  { keys, coins }: Terms,
  { peerKeys, locks }: Leg,
): Record<Side, Escrow> | undefined {
  if (!peerKeys || !locks) return undefined;
  const rest = (side: Side): Pick<Escrow, 'amount' | 'locktime' | 'since'> => ({
    amount: coins[side].amount,
    locktime: locks[side].locktime,
    since: locks[side].since,
  });
  return {
    own: {
      funder: keys.funder.publicKey,
      account: keys.account.publicKey,
      claimer: fromHex(peerKeys.claimer),
      ...rest('own'),
    },
    theirs: {
      funder: fromHex(peerKeys.funder),
      account: fromHex(peerKeys.account),
      claimer: keys.claimer.publicKey,
      ...rest('theirs'),
    },
  };
}
