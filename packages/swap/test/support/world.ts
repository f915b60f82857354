// Two real chains on which tests run swaps side by side. The chooser always gives the first chain's
// coin. Blocks come only when something waits for one, and time leaps only when every test waits.

import { setTimeout as sleep } from 'node:timers/promises';

import { afterAll, beforeAll, expect } from 'vitest';

import type { Chain } from '../../src/chains/driver.js';
import type { OfferOptions, Payment, SwapStatus } from '../../src/index.js';
import { startRelay, type Relay } from '../../src/relay.js';
import type { Side } from '../../src/protocol/state.js';
import { Party, type Traits } from './party.js';

export interface Node {
  chain: Chain;
  url: string;
  connect(options: object): Promise<Chain>;
  newAddress(): Promise<string>;
  pay(address: string, amount: bigint): Promise<void>;
  balance(address: string): Promise<bigint>;
  mine(blocks?: number): Promise<void>;
  advanceTo(ticks: number): Promise<void>;
  reorg(depth: number, options: { keepTransactions: boolean }): Promise<void>;
  spikeFees(factor: number): Promise<void>;
  close(): Promise<void>;
}

/** For tests that mostly wait for other processes, on a busy machine. */
export const PATIENT = { timeout: 180_000 };

/** Tests that wait for times within so many seconds are woken together. */
const TOGETHER = 3 * 3600;

/** What each leg trades: one whole coin. */
export function coin({ chain }: Node): bigint {
  return 10n ** BigInt(chain.decimals);
}

/** Starts the two nodes for a file or a block of tests. */
export function useWorld(...starts: [() => Promise<Node>, () => Promise<Node>]): World {
  const world = new World();
  beforeAll(async () => world.begin(await Promise.all([starts[0](), starts[1]()])));
  afterAll(() => world.close());
  return world;
}

export class World {
  nodes!: [Node, Node];
  /** By their contracts. */
  readonly tokens = new Map();
  /** Whether blocks come by themselves. */
  mining = true;
  readonly #wanted = new Set<string>();
  readonly #sleepers: { scenario: Scenario; node: Node; ticks: number; wake: () => void }[] = [];
  #clock: Promise<void> | undefined;
  #blocks: Promise<unknown> | undefined;
  readonly #scenarios = new Set<Scenario>();
  #closed = false;

  begin(nodes: [Node, Node]): void {
    this.nodes = nodes;
    this.#clock = this.#keepTime();
  }

  /** Runs a test with a relay of its own, and checks each status that its parties saw. */
  async run(test: (scenario: Scenario) => Promise<void>): Promise<void> {
    const scenario = new Scenario(this);
    this.#scenarios.add(scenario);
    scenario.relay = await startRelay({ port: 0 });
    // Says where each party stood, which the runner's own timeout would not.
    const overdue = sleep(PATIENT.timeout - 10_000, 0, { ref: false }).then(() => {
      throw new Error(`The swap got stuck:\n${scenario.describe()}`);
    });
    try {
      await Promise.race([test(scenario), overdue]);
      for (const { seen } of scenario.parties) seen.forEach(expectGuidance);
    } finally {
      await Promise.all(scenario.parties.map((party) => party.close()));
      await scenario.relay.close();
      this.mining = true;
      this.#scenarios.delete(scenario);
    }
  }

  wantBlocks(chain: string): void {
    this.#wanted.add(chain);
  }

  async pay({ chain, token, address, amount }: Partial<Payment>): Promise<void> {
    if (amount === 0n) return;
    const node = this.nodes.find((each) => each.chain.id === chain)!;
    await (token ? this.tokens.get(token) : node).pay(address, amount);
    this.wantBlocks(chain);
  }

  /** Stops the blocks, for a test that runs alone. */
  async pause(): Promise<void> {
    this.mining = false;
    await this.#blocks;
  }

  reach(scenario: Scenario, node: Node, ticks: number): Promise<void> {
    return new Promise((wake) => this.#sleepers.push({ scenario, node, ticks, wake }));
  }

  async close(): Promise<void> {
    this.#closed = true;
    try {
      await this.#clock;
    } finally {
      await Promise.all((this.nodes ?? []).map((node) => node.close()));
    }
  }

  async #keepTime(): Promise<void> {
    while (!this.#closed) {
      const awake = [...this.#scenarios].filter(
        (each) => !this.#sleepers.some((s) => s.scenario === each),
      );
      await Promise.all([sleep(100), ...awake.flatMap(({ parties }) => parties.map(onePass))]);
      const due = this.nodes.filter(({ chain }) => this.mining && this.#wanted.delete(chain.id));
      await (this.#blocks = Promise.all(due.map((node) => node.mine(node.chain.confirmations))));
      if (this.#sleepers.length === 0 || this.#sleepers.length < this.#scenarios.size) continue;
      // The counterparties' locks open first.
      const node = this.nodes.findLast((each) => this.#sleepers.some((s) => s.node === each))!;
      const waiting = this.#sleepers.filter((sleeper) => sleeper.node === node);
      const horizon =
        Math.min(...waiting.map(({ ticks }) => ticks)) + TOGETHER / node.chain.pace.tick;
      const woken = waiting.filter(({ ticks }) => ticks <= horizon);
      await node.advanceTo(Math.max(...woken.map(({ ticks }) => ticks)));
      for (const sleeper of woken)
        this.#sleepers.splice(this.#sleepers.indexOf(sleeper), 1)[0].wake();
    }
  }
}

/** The parties of one test. */
class Scenario {
  readonly parties: Party[] = [];

  relay!: Relay;

  constructor(private readonly world: World) {}

  async party(traits: Traits = {}): Promise<Party> {
    const party = new Party(this.world, traits);
    for (const node of this.world.nodes) party.addresses[node.chain.id] = await node.newAddress();
    await party.open();
    this.parties.push(party);
    return party;
  }

  terms({ addresses }: Party, legs = 1): OfferOptions {
    const [give, take] = this.world.nodes.map((node) => ({
      chain: node.chain.id,
      amount: coin(node),
    }));
    return { relay: this.relay.url, addresses, legs: Array(legs).fill({ give, take }) };
  }

  /** Gives the chooser, and then each counterparty, with the offers accepted. */
  async start(
    chooser: Traits = {},
    others: Traits | Traits[] = {},
    options = {},
  ): Promise<Party[]> {
    const parties = await Promise.all([chooser, others].flat().map((each) => this.party(each)));
    const [alice, ...rest] = parties;
    const { offers } = await alice.swaps.offer({ ...this.terms(alice, rest.length), ...options });
    await Promise.all(
      rest.map(({ swaps, addresses }, k) =>
        swaps.accept(offers[k], { addresses, advance: options.advance }),
      ),
    );
    return parties;
  }

  /** Lets time pass until a lock of this party's swap opens. */
  lockOpens({ swap, state }: Party, side: Side = 'own'): Promise<void> {
    const { id } = swap.runner.terms[0].chains[side];
    const node = this.world.nodes.find(({ chain }) => chain.id === id)!;
    return this.world.reach(
      this,
      node,
      state.legs.find(({ locks }) => locks)!.locks![side].locktime,
    );
  }

  /** Waits for the end, and checks that the party holds so many coins of each chain, less fees. */
  async expectEnd(party: Party, stages: string | string[], coins: [number, number]): Promise<void> {
    await party.swap.finished();
    expect(party.stages).toEqual([stages].flat());
    for (const [k, node] of this.world.nodes.entries()) {
      const whole = (BigInt(coins[k] * 100) * coin(node)) / 100n;
      const fees = (BigInt(party.stages.length) * coin(node)) / 500n;
      const received = await party.received(node);
      expect(received, node.chain.id).toBeLessThanOrEqual(whole);
      expect(received, node.chain.id).toBeGreaterThan(whole - fees);
    }
    // Nothing of worth stays in an account that the swap made.
    for (const { purpose, chain, address, amount } of party.asked) {
      const node = this.world.nodes.find((each) => each.chain.id === chain)!;
      if (purpose === 'gas' || chain.startsWith('eip155'))
        expect(await node.balance(address), address).toBeLessThan(amount / 10n);
    }
  }

  async expectSwapped(chooser: Party, counterparty: Party): Promise<void> {
    await this.expectEnd(chooser, 'swapped', [0, 1]);
    await this.expectEnd(counterparty, 'swapped', [1, 0]);
  }

  /** Lets both locks open in turn. */
  async expectRefunded(chooser: Party, counterparty: Party): Promise<void> {
    await this.lockOpens(counterparty);
    await this.expectEnd(counterparty, 'refunded', [0, 1]);
    await this.lockOpens(chooser);
    await this.expectEnd(chooser, 'refunded', [1, 0]);
  }

  describe(): string {
    const lines = this.parties.map(({ swap }) => {
      const { role, legs = [], next, problems = [] } = swap?.status ?? {};
      const stages = legs.map((leg) => [leg.stage, leg.give.state, leg.take.state, leg.reason]);
      return [role, ...stages, next?.text, ...problems.map((p) => `${p} ${p.cause}`)].join(' | ');
    });
    return lines.join('\n');
  }
}

/** Waits for something that no status shows. */
export async function eventually(condition: () => unknown): Promise<void> {
  const end = Date.now() + PATIENT.timeout;
  while (!(await condition()) && Date.now() < end) await sleep(25);
}

/** Polling in step with the blocks costs a fraction of what a short `pollInterval` would. */
async function onePass({ swap }: Party): Promise<void> {
  let looks = 0;
  swap?.runner.wake();
  await swap?.until(() => looks++ > 0).catch(() => undefined);
}

/** Waits until the party has looked at the chains so many more times. */
export async function passes({ swap: { runner } }: Party, count = 2): Promise<void> {
  for (let k = 0; k < count; k++) {
    const { seen } = runner;
    await eventually(() => runner.seen !== seen || runner.isFinished);
  }
}

export const givenUp = ({ legs }: SwapStatus): boolean => legs.some(({ reason }) => reason);
export const bothFunded = ({ legs }: SwapStatus): boolean =>
  legs.every(({ give, take }) => give.state === 'funded' && take.state === 'funded');

/** There is always a next step, with a time unless all that is left is a refund that none can contest. */
function expectGuidance({ next, finished, legs, role, problems }: SwapStatus): void {
  expect(next.action === 'none').toBe(finished);
  expect(next.text).toMatch(/^[A-Z].*\.$/);
  expect(next.payments.length > 0).toBe(next.action === 'pay');
  const atRisk = legs.some(
    ({ stage, take: { spendConfirmations: spend } }) =>
      ['funding', 'signing', 'claiming'].includes(stage) && spend.have < spend.needed,
  );
  if (atRisk || ['return', 'share-offer', 'save-recovery'].includes(next.action))
    expect(next.by?.getTime(), `${role}: ${next.text}`).toBeGreaterThan(0);
  expect(problems.filter(({ code }) => code === 'internal')).toEqual([]);
}
