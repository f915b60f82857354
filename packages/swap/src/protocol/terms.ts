import { fromHex, QuorateError } from '@quorate/sdk/internal/runtime';

import type { Asset, Chain, ChainRules, Escrow } from '../chains/driver.js';
import type { LegKeys, PublicKeys } from './keys.js';
import { decodeOffer, type Coins, type Offer } from './offer.js';
import { otherRole, type Leg, type Role, type Side, type SwapState } from './state.js';
import { schedule } from './timing.js';

/** For a file that lacks what its token said: the coins can still be claimed or refunded. */
const UNKNOWN_TOKEN = { symbol: 'units', decimals: 0 };

/** What never changes about a leg. */
export interface Terms<C extends ChainRules = Chain> {
  role: Role;
  offer: Offer;
  keys: LegKeys;
  coins: Record<Side, Coins>;
  advances: Record<Side, bigint | undefined>;
  assets: Record<Side, Asset>;
  chains: Record<Side, C>;
  /** The counterparty's escrow, whose lock opens first. */
  early: Side;
  schedule: ReturnType<typeof schedule>;
}

export function findChain<C extends Chain>(chains: readonly C[], id: unknown): C {
  const chain = chains.find((each) => each.id === id);
  if (chain) return chain;
  const known = chains.map((each) => each.id).join(', ');
  const message = `The chain ${JSON.stringify(id)} is not among those given (${known}). Add it to chains.`;
  throw new QuorateError('unknown-chain', message);
}

/** Throws unless a swap's chains are all known. */
export function expectChains({ legs }: SwapState, known: readonly Chain[]): void {
  for (const { chooser, counterparty } of legs.map(({ offer }) => decodeOffer(offer)))
    for (const { chain } of [chooser, counterparty]) findChain(known, chain);
}

export function termsOf(
  role: Role,
  { offer: text, tokens }: Pick<Leg, 'offer' | 'tokens'>,
  keys: LegKeys,
  known: readonly Chain[],
): Terms {
  const offer = decodeOffer(text);
  const early = role === 'chooser' ? 'theirs' : 'own';
  const coins = { own: offer[role], theirs: offer[otherRole(role)] };
  const chains = {
    own: findChain(known, coins.own.chain),
    theirs: findChain(known, coins.theirs.chain),
  };
  const advances = { own: offer.advances[role], theirs: offer.advances[otherRole(role)] };
  const assetOf = (side: Side): Asset => {
    const { chain, token } = coins[side];
    const { symbol, decimals } = tokens?.[side] ?? UNKNOWN_TOKEN;
    return token ? { chain, token, symbol, decimals } : coinOf(chains[side]);
  };
  const assets = { own: assetOf('own'), theirs: assetOf('theirs') };
  const times = schedule(offer.timing, chains[early]);
  return { role, offer, keys, coins, advances, assets, chains, early, schedule: times };
}

export function coinOf({ id, symbol, decimals }: ChainRules): Asset {
  return { chain: id, symbol, decimals };
}

/** Both escrows, built from our own record of the terms and never from the peer's word. */
export function escrowsOf(
  { keys, coins, advances }: Terms<ChainRules>,
  { peerKeys, locks }: Leg,
): Record<Side, Escrow> | undefined {
  if (!peerKeys || !locks) return undefined;
  const rest = (side: Side): Omit<Escrow, keyof PublicKeys> => ({
    amount: coins[side].amount,
    token: coins[side].token,
    advance: advances[side],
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
