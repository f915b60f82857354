import { expectFlag } from '@quorate/sdk/internal/runtime';

import { invalid } from '../../common/errors.js';
import { forTests, TEST_RELAYS, type TestEnvironment } from '../../engine/environment.js';
import { randomHex } from '../../protocol/keys.js';
import type { Coins } from '../../protocol/offer.js';
import { ChainHost, expectWhole, type TestChain, type TestChainOptions } from './chain.js';
import { MemoryRelay } from './relay.js';
import { Scheduler } from './scheduler.js';
import { newUser, type TestUser } from './user.js';

/** In seconds. */
const LONGEST_STEP = 7200;
const LONGEST_ADVANCE = 366 * 86_400;

/**
 * Chains, a relay and a clock in memory. An engine that is opened with its chains uses all three, and
 * acts on each change at once, whatever its `pollInterval`. It has no sockets or timers to close.
 */
export class TestNetwork {
  /** The address for `swaps.offer`. It leads nowhere outside this network. */
  readonly relay: string = TEST_RELAYS + randomHex(8);
  readonly #hosts = new Map<string, ChainHost>();
  readonly #relay = new MemoryRelay();
  readonly #scheduler = new Scheduler(() => this.#confirm());
  /** In Unix seconds. */
  #time = Math.floor(Date.now() / 1000);
  readonly #environment: TestEnvironment = {
    relay: this.relay,
    now: () => 1000 * this.#time,
    newAlarm: this.#scheduler.newAlarm,
    track: (work) => this.#scheduler.track(work),
    connectRelay: (_, onChange) => this.#relay.connect(onChange),
    hasChain: (id) => this.#hosts.has(id),
  };

  constructor() {
    forTests.relays.set(this.relay, new WeakRef(this.#environment));
  }

  /** For `Swaps.open`. */
  get chains(): TestChain[] {
    return [...this.#hosts.values()].map(({ chain }) => chain);
  }

  /** The clock starts at the real time, and moves only by `advance`. */
  get now(): Date {
    return new Date(this.#environment.now());
  }

  /** @throws `invalid-argument` */
  addChain(options: TestChainOptions): TestChain {
    const host = new ChainHost(
      options,
      () => this.#time,
      () => this.#scheduler.changed(),
    );
    const { id, source } = host.chain;
    if (this.#hosts.has(id)) throw invalid(`The network has ${id} already. Choose another symbol.`);
    this.#hosts.set(id, host);
    forTests.chains.set(source, this.#environment);
    return host.chain;
  }

  /** Makes a user who holds these coins. */
  async addUser(...holdings: readonly Coins[]): Promise<TestUser> {
    const user = await newUser(this.#hosts);
    for (const coins of holdings) user.credit(coins);
    return user;
  }

  /** Resolves once no engine has anything left to do at this time. It does not wait for a `fund` of your own. */
  settle(): Promise<void> {
    return this.#scheduler.settle();
  }

  /**
   * Moves the clock by so many seconds, or to a date, in steps at which the open engines act. Each
   * step has a block on the chains that mine by themselves.
   *
   * @throws `invalid-argument` for the past, or over a year.
   */
  async advance(time: number | Date): Promise<void> {
    const seconds = time instanceof Date ? Math.ceil(time.getTime() / 1000) - this.#time : time;
    const end = this.#time + expectWhole(seconds, 'The seconds to advance', 0, LONGEST_ADVANCE);
    await this.settle();
    // Short steps follow whatever happens, since it may start a short wait.
    for (let quietSince = this.#time; this.#time < end;) {
      const activity = this.#activity;
      const step = Math.min(1 + this.#time - quietSince, LONGEST_STEP);
      this.#time = Math.min(end, this.#time + step);
      for (const { ledger, autoMine } of this.#hosts.values()) if (autoMine) ledger.mine(1);
      this.#scheduler.changed();
      await this.settle();
      if (this.#activity !== activity) quietSince = this.#time;
    }
  }

  /** A relay that goes down forgets its messages, and engines that are open post theirs again. */
  setRelayUp(up: boolean): void {
    this.#relay.setUp(expectFlag(up, 'up'));
  }

  get #activity(): number {
    const hosts = [...this.#hosts.values()];
    return hosts.reduce((sum, { ledger }) => sum + ledger.activity, this.#relay.activity);
  }

  /** One block at a time, so that an app sees each confirmation. */
  #confirm(): boolean {
    const due = [...this.#hosts.values()].filter(
      ({ chain, ledger, autoMine }) => autoMine && ledger.wantsBlock(chain.confirmations),
    );
    for (const { ledger } of due) ledger.mine(1);
    return due.length > 0;
  }
}
