// Deciding, on plain values: no chain, relay, store or clock is there to be asked.

import { describe, expect, test } from 'vitest';

import { decide } from '../src/engine/decide/decide.js';
import { LegView } from '../src/engine/model/leg-view.js';
import { phaseOf } from '../src/engine/model/phase.js';
import { backupName, newLeg } from '../src/protocol/state.js';
import { expectTiming, schedule } from '../src/protocol/timing.js';

const HOUR = 3600;
const AMOUNT = 1000n;
const chain = (id) => ({ id, confirmations: 2, pace: { block: 1, tick: 1, drift: 1 } });
const timing = expectTiming();
const TERMS = {
  role: 'chooser',
  offer: { timing, expires: HOUR },
  coins: { own: { chain: 'a', amount: AMOUNT }, theirs: { chain: 'b', amount: AMOUNT } },
  advances: {},
  chains: { own: chain('a'), theirs: chain('b') },
  early: 'theirs',
  schedule: schedule(timing, chain('b')),
};
const lockAt = (hours) => ({ locktime: hours * HOUR, since: 0, soonest: hours * HOUR * 1000 });
const deposit = (id, rest = {}) => ({ id, amount: AMOUNT, depth: 2, spend: undefined, ...rest });
const CLAIM = { id: 'claim', raw: '' };

function frozen(value) {
  if (typeof value === 'object' && value !== null) Object.values(value).forEach(frozen);
  return Object.freeze(value);
}

/** A chooser that has both pre-signatures of each leg, with all escrows final. */
function signed(count = 1, hours = 1) {
  const legs = Array.from({ length: count }, (_, k) => ({
    ...newLeg(`offer ${k}`),
    locks: { own: lockAt(42), theirs: lockAt(24) },
    heard: { ready: true, deposit: `theirs ${k}` },
    asked: ['lock'],
    deposits: { own: `own ${k}`, theirs: `theirs ${k}` },
    rounds: [{ number: 1, preSignatures: { own: '01', theirs: '02' }, released: true }],
  }));
  const tip = { ticks: hours * HOUR, stale: false };
  const now = hours * HOUR * 1000;
  return {
    now,
    state: {
      role: 'chooser',
      legs,
      witness: 'y',
      signedAt: now,
      patience: 1800,
      recoverySaved: true,
    },
    observation: {
      time: now,
      legs: legs.map((leg, k) => ({
        received: {},
        backedUp: backupName(leg),
        tips: { own: tip, theirs: tip },
        deposits: {
          own: { found: [deposit(`own ${k}`)] },
          theirs: { found: [deposit(`theirs ${k}`)] },
        },
        problems: [],
      })),
      order: legs.map((_, k) => k),
      accepted: new Set(),
      resent: new Set(),
    },
  };
}

/** Decides on frozen inputs until no intent is left. An answer that is an error is a fault. */
function run({ state, observation, now }, answers = {}) {
  const inputs = frozen([state, state.legs.map(() => TERMS), observation]);
  const [prepared, rounds] = [new Map(), []];
  for (;;) {
    const decision = decide(...inputs, prepared, now);
    if (decision.intents.size === 0) return { ...decision, rounds, asked: rounds.flat() };
    rounds.push([...decision.intents.values()].map(({ kind }) => kind));
    for (const [name, intent] of decision.intents) {
      const result = frozen(answers[intent.kind]?.(intent));
      prepared.set(name, result instanceof Error ? { problem: result } : { result });
    }
  }
}

const claiming = { 'first-claims': ({ claims }) => claims.map(() => CLAIM) };
const sent = ({ actions }) => actions.map(({ broadcasts }) => broadcasts.map(({ kind }) => kind));

describe('revealing y', () => {
  test('is one step for all legs, and leaves the inputs alone', () => {
    const given = signed(3);
    const decision = run(given, claiming);
    expect(decision.rounds).toEqual([Array(3).fill('required-payment'), ['first-claims']]);
    expect(decision.state.legs.map(({ revealed }) => revealed.witness)).toEqual(['y', 'y', 'y']);
    expect(sent(decision)).toEqual([['claim'], ['claim'], ['claim']]);
    expect([decision.state.witness, decision.hadWitness]).toEqual([undefined, false]);
    expect(given).toEqual(signed(3));
  });

  test('changes nothing if the claims cannot be prepared', () => {
    const decision = run(signed(2), { 'first-claims': () => new Error('503') });
    expect([decision.state, sent(decision)]).toEqual([signed(2).state, [[], []]]);
    expect(decision.actions[0].problems[0].message).toContain('503');
  });

  test('is given up if time runs out while the claims are prepared', () => {
    const { state, observation, now } = signed();
    const prepared = new Map();
    const at = (time) => decide(state, [TERMS], observation, prepared, time);
    for (const result of [undefined, [CLAIM]])
      prepared.set([...at(now).intents.keys()][0], { result });
    expect(sent(at(now + 1000))).toEqual([['claim']]);
    const late = at(19 * HOUR * 1000);
    expect([sent(late), late.state.legs[0].revealed]).toEqual([[[]], undefined]);
  });

  test.for([
    ['the backup is not on the relay', (seen) => delete seen.backedUp],
    ['a chain did not answer', (seen) => delete seen.deposits.theirs],
    ['a back end lags', (seen) => (seen.tips.own = { ticks: 0, stale: true })],
    ['a deposit is not final', (seen) => (seen.deposits.theirs.found[0].depth = 1)],
  ])('waits while, on one leg, %s', ([, spoil]) => {
    const given = signed(2);
    spoil(given.observation.legs[1]);
    const { asked, state } = run(given, claiming);
    expect([asked.includes('first-claims'), state.witness]).toEqual([false, 'y']);
  });

  test('gives way to a new y once a leg with our pre-signature has left', () => {
    const given = signed(2);
    given.observation.legs[1].received = { heard: { quit: true } };
    const made = { witness: 'new y', statement: 'Y', bindings: [{}] };
    const { state, asked } = run(given, { ...claiming, 'new-round': () => made });
    expect([state.witness, state.signedAt]).toEqual(['new y', undefined]);
    expect(state.legs.map(({ rounds }) => rounds.length)).toEqual([2, 1]);
    expect(asked).not.toContain('first-claims');
  });
});

test('a payment is new only once', () => {
  const given = signed();
  const gas = { 'required-payment': () => ({ purpose: 'gas', address: 'account', amount: 5n }) };
  const first = run(given, gas);
  const second = run({ ...given, state: first.state }, gas);
  expect([first, second].map(({ actions }) => actions[0].payments)).toMatchObject([
    [{ isNew: true, payment: { chain: 'b', amount: 5n } }],
    [{ isNew: false }],
  ]);
});

test('refunds are prepared together, whatever fails beside them', () => {
  const given = signed(1, 42);
  delete given.observation.legs[0].deposits.theirs;
  given.observation.legs[0].deposits.own.found.push(deposit('stray'), deposit('stuck'));
  const decision = run(given, {
    'required-payment': () => new Error('429'),
    transaction: ({ purpose: { deposit } }) =>
      deposit.id === 'stuck' ? new Error('503') : { id: deposit.id, raw: '' },
  });
  expect([decision.rounds.length, sent(decision)]).toEqual([1, [['refund', 'refund']]]);
});

test('a counterparty that sleeps after it has read the chains still sees the gap', () => {
  const { state, observation, now } = signed();
  const terms = { ...TERMS, role: 'counterparty', early: 'own' };
  const legs = [{ ...state.legs[0], locks: { own: lockAt(24), theirs: lockAt(42) } }];
  const droppedAfter = (hours, seen) =>
    decide({ role: 'counterparty', legs }, [terms], seen, new Map(), now + hours * HOUR * 1000)
      .state.legs[0].dropped;
  expect(droppedAfter(7, observation)).toBeUndefined();
  // Where our chain has really stood still for that long, the gap is gone.
  expect(droppedAfter(7, { ...observation, time: now + 7 * HOUR * 1000 })).toContain('too close');
});

test('a restored copy signs nothing', () => {
  const given = signed();
  given.state.restored = true;
  expect(run(given, claiming).asked).toEqual([]);
});

const REVEALED = { round: 1, witness: 'y' };
test.for([
  ['offered', { locks: undefined, rounds: [] }],
  ['agreeing', { locks: undefined, rounds: [], peerKeys: {} }],
  ['funding', { rounds: [], deposits: {} }],
  ['signing', {}],
  ['claiming', { revealed: REVEALED }],
  ['claim-held', { revealed: REVEALED, dropped: 'Too late.' }],
  ['peer-refunded', { revealed: REVEALED }, { kind: 'refund', depth: 1 }],
  ['given-up', { dropped: 'Cancelled.' }],
  ['stray-payment', { deposits: { theirs: 'theirs 0' } }, { kind: 'claim', depth: 2 }],
  ['late-payment', { outcome: 'swapped', reopened: true }],
  ['swapped', { outcome: 'swapped' }],
])('the phase %s follows from the leg and its chains', ([phase, fields, spend]) => {
  const { state, observation, now } = signed();
  const [seen] = observation.legs;
  seen.deposits.theirs.found[0].spend = spend;
  const view = new LegView(0, { ...state.legs[0], ...fields }, TERMS, seen, now);
  expect(phaseOf(state, view)).toBe(phase);
});
