import { QuorateError } from '@quorate/sdk/internal/runtime';

import type { Chain, Tip, Transaction } from '../chain.js';
import { keysOf, type LegKeys } from '../keys.js';
import { connectRelay } from '../relay/client.js';
import type { Mailboxes } from '../relay/mailboxes.js';
import { hasEnded, hasSigned, type SwapState } from '../state.js';
import { advanceChooser } from './chooser.js';
import { advanceCounterparty } from './counterparty.js';
import type { KeptLocks } from './locks.js';
import { pollDelay, rotated } from './pacing.js';
import { Post } from './post.js';
import { isInTime, isPublished, isSecretOut, resumeClaims } from './reveal.js';
import { Scene, type Broadcast, type Payment } from './scene.js';
import { learnWitness, settle } from './settle.js';
import { termsOf, type Terms } from './terms.js';

/** How many legs ask their back ends at once. */
const SURVEYORS = 8;
/** News from the relay is gathered for this many milliseconds, so that a batch takes few passes. */
const GATHERING = 50;

interface Surroundings {
  chains: readonly Chain[];
  pollInterval: number;
  /** Rejects unless the state is durable and this engine still holds the wallet. */
  save(state: SwapState): Promise<void>;
  /** Names the wallet's passphrase as it is now. */
  passphraseName(): string;
  fund: ((payment: Payment) => unknown) | undefined;
  /** Called after each pass. */
  onPass(runner: Runner): void;
}

/**
 * Drives one swap. Each pass reads the relay and the chains, decides on a copy of the state, stores
 * that copy, and only then posts, broadcasts or pays.
 */
export class Runner {
  readonly terms: readonly Terms[];
  /** Each leg as the last pass saw it. */
  scenes: readonly Scene[];
  /** What kept the last pass from finishing. */
  failure: QuorateError | undefined;
  readonly #posts: readonly Post[];
  readonly #keptLocks: readonly KeptLocks[];
  readonly #relay: Mailboxes;
  /** The transactions that a back end has taken from this process. */
  readonly #accepted = new Set<string>();
  #hasSentClaim: boolean;
  /** A y that was stored unsigned. If the store was rolled back, a peer may hold a pre-signature under it. */
  readonly #inheritedWitness: string | undefined;
  /** Which of the open legs is served first. */
  #turn = 0;
  readonly #paymentFaults = new Map<number, QuorateError>();
  #lastInLine: Promise<unknown> = Promise.resolve();
  #timer: ReturnType<typeof setTimeout> | undefined;
  #dueAt = Infinity;
  #stopped = false;

  constructor(
    public state: SwapState,
    private readonly surroundings: Surroundings,
  ) {
    this.#hasSentClaim = state.sent === true;
    this.#inheritedWitness = state.signedAt === undefined ? state.witness : undefined;
    const keys = keysOf(state.seed, state.legs.length);
    this.terms = state.legs.map(({ offer }, k) =>
      termsOf(state.role, offer, keys[k] as LegKeys, surroundings.chains),
    );
    this.#relay = connectRelay((this.terms[0] as Terms).offer.relay, () => this.wake(GATHERING));
    this.#posts = state.legs.map(
      ({ offer }, k) => new Post(this.#relay, this.terms[k] as Terms, offer, state.seed),
    );
    this.#keptLocks = state.legs.map((): KeptLocks => new Map());
    this.scenes = this.#scenesOf(state);
    if (this.isFinished) this.#relay.close();
  }

  get isFinished(): boolean {
    return this.state.legs.every(hasEnded);
  }

  /** Whether the last recovery file opens only with a passphrase that the wallet no longer has. */
  get isFileOutdated(): boolean {
    const { savedUnder } = this.state;
    return savedUnder !== undefined && savedUnder !== this.surroundings.passphraseName();
  }

  get hasRelay(): boolean {
    return this.#relay.connected;
  }

  /** Has a pass begin within so many milliseconds. */
  wake(delay = 0): void {
    if (this.#stopped || this.isFinished || performance.now() + delay >= this.#dueAt) return;
    clearTimeout(this.#timer);
    this.#dueAt = performance.now() + delay;
    this.#timer = setTimeout(() => {
      this.#dueAt = -Infinity;
      void this.runPass();
    }, delay);
  }

  runPass(): Promise<void> {
    return this.#inTurn(() => this.#run());
  }

  /** Changes the state between passes. */
  change(edit: (draft: SwapState) => void): Promise<void> {
    return this.#inTurn(async () => {
      if (this.#stopped) throw new QuorateError('closed', 'The swaps are closed. Open them again.');
      const draft = structuredClone(this.state);
      edit(draft);
      await this.#commit(draft);
      this.wake();
      this.surroundings.onPass(this);
    });
  }

  /** Resolves once the pass in progress has ended. It sends nothing more. */
  async stop(): Promise<void> {
    this.#stopped = true;
    clearTimeout(this.#timer);
    this.#relay.close();
    await this.#lastInLine;
  }

  #inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.#lastInLine.then(work);
    this.#lastInLine = done.catch(() => undefined);
    return done;
  }

  async #run(): Promise<void> {
    this.#dueAt = Infinity;
    if (this.#stopped || this.isFinished) return;
    const [before, hadSentClaim] = [this.state, this.#hasSentClaim];
    try {
      await this.#pass();
      this.failure = undefined;
    } catch (cause) {
      this.failure =
        cause instanceof QuorateError
          ? cause
          : new QuorateError('internal', 'The swap engine failed, and will try again.', { cause });
    }
    if (this.#stopped) return;
    if (this.isFinished) this.#relay.close();
    const open = this.scenes.filter(({ leg }) => !hasEnded(leg));
    const hasNews = this.state !== before || this.#hasSentClaim !== hadSentClaim;
    this.wake(hasNews ? GATHERING : pollDelay(this.surroundings.pollInterval, open));
    this.surroundings.onPass(this);
  }

  async #pass(): Promise<void> {
    const draft = structuredClone(this.state);
    const all = this.#scenesOf(draft);
    const scenes = rotated(
      all.filter(({ leg }) => !hasEnded(leg)),
      this.#turn,
    );
    const trading = scenes.filter(({ leg }) => !leg.reopened);
    const resent = await this.#resendClaims();
    for (const { post, leg } of trading)
      await (draft.restored ? post.catchUp(leg) : post.receive(leg));
    // A leg that has ended may be the only one to show y.
    const mayShow = ({ leg }: Scene): boolean =>
      hasEnded(leg) && !!leg.revealed && !draft.published;
    await survey([...scenes, ...all.filter(mayShow)]);
    // A back end that answers only so many requests must not leave out the same legs every time.
    const read = scenes.filter(({ deposits }) => deposits.own && deposits.theirs).length;
    this.#turn += read % scenes.length || 1;

    await learnWitness(draft, all);
    if (this.#hasSentClaim) draft.sent = true;
    const isOut = isSecretOut(draft, all, this.#hasSentClaim);
    const hasWitness = all.some(({ leg }) => leg.revealed);
    if (this.isFileOutdated) delete draft.recoverySaved;
    const [first] = trading;
    await first?.attempt(async () => {
      if (hasWitness && !isOut) await resumeClaims(draft, all);
      else if (draft.restored) return;
      else if (draft.role === 'chooser') await advanceChooser(draft, all, this.#inheritedWitness);
      else await advanceCounterparty(draft, first);
    });
    if (!draft.restored) for (const { post, leg } of trading) post.revise(leg);
    for (const scene of scenes) await settle(draft, scene, isOut);
    for (const scene of scenes)
      scene.broadcasts = scene.broadcasts.filter(
        ({ transaction: { id }, isSeen }) => !resent.has(id) && !(isSeen && this.#accepted.has(id)),
      );

    if (this.#stopped) return;
    try {
      await this.#commit(draft);
    } catch (error) {
      await this.#rescue(draft, all, hasWitness);
      throw error;
    }
    this.scenes = all.map((scene, k) =>
      scenes.includes(scene) ? scene : (this.scenes[k] as Scene),
    );
    // At once, since no later pass or restart asks for these payments again.
    for (const [k, { payments }] of all.entries())
      for (const { payment, isNew } of payments) if (isNew) this.#pay(payment, k);
    for (const scene of scenes) if (!this.#stopped) await this.#act(scene, all.indexOf(scene));
  }

  async #commit(draft: SwapState): Promise<void> {
    if (JSON.stringify(draft) === JSON.stringify(this.state)) return;
    await this.surroundings.save(draft);
    this.state = draft;
  }

  /**
   * A full disk must not cost a deadline. A refund depends on nothing unstored, and nor does a
   * claim with a y that we had stored or have seen on a chain.
   */
  async #rescue(draft: SwapState, scenes: readonly Scene[], hasWitness: boolean): Promise<void> {
    for (const scene of scenes) {
      for (const broadcast of scene.broadcasts) {
        const { kind } = broadcast;
        if (!this.#stopped && (kind === 'refund' || (kind === 'claim' && hasWitness)))
          await scene.attempt(() => this.#broadcast(broadcast, draft, scenes));
      }
    }
  }

  /**
   * Once y is out, sends the claims that may not be, before reads can use up what a back end allows.
   * Gives those that were taken. The rest of the pass tries the others again, and reports faults.
   */
  async #resendClaims(): Promise<Set<string>> {
    const resent = new Set<string>();
    if (!isPublished(this.state)) return resent;
    const isAccepted = ({ id }: Transaction): boolean => this.#accepted.has(id);
    const open = this.scenes.filter(({ leg }) => leg.outcome === undefined);
    const claims = rotated(open, this.#turn).flatMap(
      ({ storedClaim: transaction, deposits, broadcasts, terms }) => {
        if (!transaction) return [];
        const hasFailed =
          broadcasts.some(({ kind }) => kind === 'claim') && !isAccepted(transaction);
        return hasFailed || !deposits.theirs ? [{ chain: terms.chains.theirs, transaction }] : [];
      },
    );
    claims.sort((a, b) => Number(isAccepted(a.transaction)) - Number(isAccepted(b.transaction)));
    await inParallel(claims, async (claim) => {
      if (this.#stopped) return;
      await this.#broadcast({ ...claim, kind: 'claim' }).then(
        () => resent.add(claim.transaction.id),
        () => undefined,
      );
    });
    return resent;
  }

  async #broadcast(
    { chain, transaction, kind }: Omit<Broadcast, 'isSeen'>,
    state = this.state,
    scenes = this.scenes,
  ): Promise<void> {
    const isClaim = kind === 'claim';
    if (isClaim && !isSecretOut(state, scenes, this.#hasSentClaim) && !isInTime(scenes)) return;
    await chain.broadcast(transaction);
    this.#accepted.add(transaction.id);
    this.#hasSentClaim ||= isClaim;
  }

  async #act(scene: Scene, index: number): Promise<void> {
    const { leg, post, broadcasts } = scene;
    for (const broadcast of broadcasts) await scene.attempt(() => this.#broadcast(broadcast));
    // If the process has slept since it released a pre-signature, the next pass gives the leg up first.
    const isOffering = hasSigned(leg) && leg.dropped === undefined && !leg.revealed;
    const hasSlept = isOffering && scene.until('reveal') <= 0;
    if (!this.state.restored && !leg.reopened && !hasSlept) await post.send(leg);
    const fault = scene.payments.length > 0 && this.#paymentFaults.get(index);
    if (fault) scene.problems.push(fault);
  }

  /** Not awaited: a wallet may wait for its user, and the deadlines do not. */
  #pay(payment: Payment, index: number): void {
    const { fund } = this.surroundings;
    if (!fund) return;
    void new Promise((resolve) => resolve(fund({ ...payment })))
      .catch((cause: unknown) => {
        const message = `The funding callback failed (${String(cause)}). Check that it has not paid, and then pay by hand.`;
        this.#paymentFaults.set(index, new QuorateError('chain-failed', message, { cause }));
      })
      .then(() => this.wake(GATHERING));
  }

  #scenesOf({ legs }: SwapState): Scene[] {
    return legs.map(
      (leg, k) =>
        new Scene(leg, this.terms[k] as Terms, this.#posts[k] as Post, this.#keptLocks[k]),
    );
  }
}

async function survey(scenes: readonly Scene[]): Promise<void> {
  const tips = new Map<Chain, Promise<Tip>>();
  const tipOf = (chain: Chain): Promise<Tip> =>
    tips.get(chain) ?? (tips.set(chain, chain.tip()).get(chain) as Promise<Tip>);
  await inParallel(scenes, (scene) => scene.survey(tipOf));
}

async function inParallel<T>(
  items: readonly T[],
  serve: (item: T) => Promise<void>,
): Promise<void> {
  const queue = items.values();
  const work = async (): Promise<void> => {
    for (const item of queue) await serve(item);
  };
  await Promise.all(Array.from({ length: SURVEYORS }, work));
}
