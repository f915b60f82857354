// Reads the relay and the chains, and what they show of y. It changes no state, and sends nothing.

import pLimit from 'p-limit';

import type { Chain, Tip } from '../chains/driver.js';
import { failure, reporting, unsafe } from '../common/errors.js';
import { hasEnded, SIDES, storedWitness, type Revealed, type Side } from '../protocol/state.js';
import { escrowsOf } from '../protocol/terms.js';
import type { AdaptorScheme } from './adaptor.js';
import type { SwapContext } from './context.js';
import type { LegView } from './model/leg-view.js';
import { unobserved, type Observation } from './model/observation.js';
import { LEGS_AT_ONCE, rotated } from './polling.js';

type View = LegView<Chain>;

export async function observe(context: SwapContext, resent: Set<string>): Promise<Observation> {
  const { state } = context;
  const legs = state.legs.map(unobserved);
  const isOpen = ({ leg }: View): boolean => !hasEnded(leg);
  for (const view of context.viewsOf(state, legs))
    if (!view.leg.outcome) await readRelay(context, view);
  const received = state.legs.map((leg, k) => ({ ...leg, ...legs[k]?.received }));
  const all = context.viewsOf({ ...state, legs: received }, legs);
  const open = rotated(all.filter(isOpen), context.turn);
  // A leg that has ended may be the only one to show y.
  const mayShow = all.filter((view) => !isOpen(view) && view.leg.revealed && !state.published);
  const tips = new Map<Chain, Promise<Tip>>();
  await pLimit(LEGS_AT_ONCE).map([...open, ...mayShow], (view) =>
    Promise.all(SIDES.map((side) => reporting(view.seen, () => readChain(view, side, tips)))),
  );
  const time = context.now();

  let shown = state.published && storedWitness(state);
  for (const view of all)
    shown ??= await reporting(view.seen, () => extractWitness(context.scheme, view));
  const { hasSentClaim, accepted, inheritedWitness, isFileOutdated } = context;
  const order = open.map(({ index }) => index);
  return {
    time,
    legs,
    order,
    shown,
    hasSentClaim,
    accepted,
    resent,
    inheritedWitness,
    isFileOutdated,
  };
}

/** Notes what the relay holds of each backup. It loses them when it restarts, so this is read last. */
export function observeBackups(context: SwapContext, { legs }: Observation): void {
  for (const view of context.viewsOf(context.state, legs))
    view.seen.backedUp = context.messengerOf(view).backedUp;
}

async function readRelay(context: SwapContext, view: View): Promise<void> {
  const { leg, seen } = view;
  const messenger = context.messengerOf(view);
  if (context.state.restored) return void (seen.received = await messenger.readBackup(leg));
  seen.isUnheard = !messenger.isHeard(leg);
  seen.received = (await reporting(seen, () => messenger.readMessage(leg))) ?? {};
  if (context.state.role === 'chooser') return;
  if (!leg.locks) seen.gone = await messenger.readGone();
  seen.waitsForOthers = await messenger.readProgress(leg);
}

/** All legs share one reading of each chain's tip. */
async function readChain(
  { leg, terms, seen }: View,
  side: Side,
  tips: Map<Chain, Promise<Tip>>,
): Promise<void> {
  const [chain, escrows] = [terms.chains[side], escrowsOf(terms, leg)];
  if (!tips.has(chain)) tips.set(chain, chain.tip());
  const tip = (seen.tips[side] = await tips.get(chain));
  const sent = Object.values(leg.transactions);
  if (escrows) seen.deposits[side] = await chain.deposits(escrows[side], sent);
  const gap = seen.deposits[side]?.gap;
  if (gap && leg.deposits[side] !== undefined && !leg.outcome) seen.problems.push(gap);
  if (!leg.revealed && seen.deposits[side]?.found.some(({ frozen, spend }) => frozen && !spend))
    seen.problems.push(
      unsafe(
        `The token ${terms.coins[side].token} would not leave the escrow now. It is paused or has blocked the escrow, or the node cannot tell. Nothing is signed while that lasts.`,
      ),
    );
  if (tip?.stale)
    throw failure(
      `The back end of ${chain.id} is lagging. Nothing is funded or signed until it catches up.`,
    );
}

/** Learns y from any claim, even an unconfirmed one. */
async function extractWitness(scheme: AdaptorScheme, view: View): Promise<Revealed | undefined> {
  for (const side of SIDES) {
    const signature = view.pinned(side)?.spend?.signature;
    for (const round of view.leg.rounds) {
      const preSignature = round.preSignatures[side];
      if (!signature || preSignature === undefined) continue;
      const witness = await scheme.extract(round, preSignature, signature);
      if (witness) return { round: round.number, witness };
    }
  }
  return undefined;
}
