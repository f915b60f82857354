// The clock and the relay that an engine runs on. They are the real ones, unless the app has passed
// the chains of a test network. Nothing in an offer or a file can change that.

import type { Chain, ChainSource } from '../chains/driver.js';
import { timerAlarm, type NewAlarm } from '../common/alarm.js';
import { invalid } from '../common/errors.js';
import type { Offer } from '../protocol/offer.js';
import { connectRelay, type RelayLink } from '../relay/client.js';

/** A reserved name, which no host can have. */
export const TEST_RELAYS = 'wss://test-network.invalid/';

export interface Environment {
  /** In Unix milliseconds. */
  now(): number;
  readonly newAlarm: NewAlarm;
  /** Hears of work that no alarm began, so that a test's clock can wait for it. */
  track(work: Promise<unknown>): void;
  connectRelay(url: string, onChange: () => void): RelayLink;
}

export interface TestEnvironment extends Environment {
  /** The address of its only relay. */
  readonly relay: string;
  hasChain(id: string): boolean;
}

const REAL: Environment = {
  now: () => Date.now(),
  newAlarm: timerAlarm,
  track: () => undefined,
  connectRelay: (url, onChange) => connectRelay(url, onChange),
};

/** Only `@quorate/swap/testing` adds to these. */
export const forTests = {
  /** By `source`, which a test's wrapper of a chain passes on. */
  chains: new WeakMap<ChainSource, TestEnvironment>(),
  relays: new Map<string, WeakRef<TestEnvironment>>(),
  wallets: new WeakSet<object>(),
};

export function environmentOf(chains: readonly Chain[], wallet: object): Environment {
  const networks = chains.map(({ id, source, mainnet }) => {
    const network = forTests.chains.get(source);
    return network?.hasChain(id) && !mainnet ? network : undefined;
  });
  const network = networks.find(Boolean);
  const other = chains.find((_, k) => networks[k] !== network);
  if (other)
    throw invalid(
      `chains mixes ${chains[networks.indexOf(network)]?.id}, which is of a test network, with ${other.id}, which is not of that network. They cannot share a clock.`,
    );
  if (!network && forTests.wallets.has(wallet))
    throw invalid(
      "A test user's wallet is lost with its process, so it works only with the chains of a test network. Use Wallet.open.",
    );
  return network ?? REAL;
}

/** For a look at an offer with no engine. Gives nothing for a test relay that does not serve it. */
export function environmentOfOffer({
  relay,
  chooser,
  counterparty,
}: Offer): Environment | undefined {
  if (!relay.startsWith(TEST_RELAYS)) return REAL;
  const network = forTests.relays.get(relay)?.deref();
  return [chooser, counterparty].every(({ chain }) => network?.hasChain(chain))
    ? network
    : undefined;
}

export function checkRelay(environment: Environment | TestEnvironment, relay: string): void {
  if ('relay' in environment) {
    if (relay !== environment.relay)
      throw invalid(`On a test network the relay must be its own network.relay, not ${relay}.`);
  } else if (relay.startsWith(TEST_RELAYS)) {
    throw invalid("A test network's relay works only with that network's chains.");
  }
}
