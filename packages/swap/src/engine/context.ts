import type { Chain } from '../chains/driver.js';
import { keysOf, type LegKeys } from '../protocol/keys.js';
import { hasEnded, type Leg, type SwapState } from '../protocol/state.js';
import { termsOf, type Terms } from '../protocol/terms.js';
import type { RelayLink } from '../relay/client.js';
import { EcdsaScheme, type AdaptorScheme } from './adaptor.js';
import type { Environment } from './environment.js';
import { LegMessenger } from './messenger.js';
import type { Payment } from '../chains/payment.js';
import type { Actions, Decision } from './model/decision.js';
import { LegView } from './model/leg-view.js';
import { unobserved, type LegObservation } from './model/observation.js';
import { Payer } from './payer.js';
import { WAKE_DELAY } from './polling.js';

export interface EngineOptions {
  chains: readonly Chain[];
  environment: Environment;
  pollInterval: number;
  /** Rejects unless the state is durable and this engine still holds the wallet. */
  save(state: SwapState): Promise<void>;
  /** Names the wallet's passphrase as it is now. */
  passphraseName(): string;
  fund: ((payment: Payment) => unknown) | undefined;
  /** Called after each pass. */
  onPass(): void;
}

/** What the steps of a pass work with: one swap's state and connections, and what the process remembers of it. */
export abstract class SwapContext {
  readonly terms: readonly Terms[];
  readonly relay: RelayLink;
  readonly scheme: AdaptorScheme;
  /** For each leg, from the last pass that served it and was committed. */
  seen: readonly LegObservation[];
  actions: readonly Actions[];
  /** These three go into each `Observation`. */
  readonly accepted = new Set<string>();
  readonly inheritedWitness: string | undefined;
  hasSentClaim: boolean;
  /** Which of the open legs is served first. */
  turn = 0;
  readonly payer: Payer;
  isStopped = false;
  readonly now = (): number => this.options.environment.now();
  /** Made when first needed, since a swap that has ended needs none. */
  readonly #messengers: LegMessenger[] = [];

  constructor(
    public state: SwapState,
    readonly options: EngineOptions,
  ) {
    const { role, seed, legs } = state;
    this.hasSentClaim = state.sent === true;
    this.inheritedWitness = state.signedAt === undefined ? state.witness : undefined;
    const keys = keysOf(seed, legs.length);
    this.terms = legs.map((leg, k) => termsOf(role, leg, keys[k] as LegKeys, options.chains));
    const first = this.terms[0] as Terms;
    this.scheme = new EcdsaScheme(first);
    this.relay = options.environment.connectRelay(first.offer.relay, () => this.wake(WAKE_DELAY));
    this.payer = new Payer(options.fund, () => this.wake(WAKE_DELAY), this.now);
    this.seen = legs.map(unobserved);
    this.actions = legs.map(() => ({ payments: [], broadcasts: [], problems: [] }));
    if (this.isFinished) this.relay.close();
  }

  /** Has a pass begin within so many milliseconds. */
  abstract wake(delay: number): void;

  get isFinished(): boolean {
    return this.state.legs.every(hasEnded);
  }

  get isFileOutdated(): boolean {
    const { savedUnder } = this.state;
    return savedUnder !== undefined && savedUnder !== this.options.passphraseName();
  }

  /** As of this moment. */
  viewOf(k: number, { legs } = this.state, seen = this.seen): LegView<Chain> {
    const terms = this.terms[k] as Terms;
    return new LegView(k, legs[k] as Leg, terms, seen[k] as LegObservation, this.now());
  }

  viewsOf(state = this.state, seen = this.seen): LegView<Chain>[] {
    return state.legs.map((_, k) => this.viewOf(k, state, seen));
  }

  messengerOf({ index, leg }: LegView): LegMessenger {
    const terms = this.terms[index] as Terms;
    return (this.#messengers[index] ??= new LegMessenger(
      this.relay,
      terms,
      leg.offer,
      this.state.seed,
    ));
  }

  remember({ observation: { legs, order }, actions }: Decision): void {
    const merge = <T>(old: readonly T[], fresh: readonly T[]): T[] =>
      old.map((each, k) => (order.includes(k) ? (fresh[k] as T) : each));
    [this.seen, this.actions] = [merge(this.seen, legs), merge(this.actions, actions)];
  }
}
