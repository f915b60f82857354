import {
  checkEpoch,
  fetchPage,
  followChain,
  type AskCertificates,
  type Epoch,
} from '@quorate/sdk/internal/protocol';
import { QuorateError } from '@quorate/sdk/internal/runtime';

import type { NodeContext } from '../context.js';
import { newerRelease } from '../release.js';
import { addHistory } from '../store/epochs.js';
import { signingKey } from '../types/card.js';
import { withCertificates } from './certificates.js';
import type { EpochTracker } from './epoch-tracker.js';
import { epochOf, fetchHistory } from './history.js';

const FIRST_PAUSE = 500;
const LONGEST_PAUSE = 10_000;
/** Even a node that sees nothing amiss asks this often: its linked peers may be behind as well. */
const ROUTINE_PAUSE = 600_000;

/** Fetches the certificates that a node has missed, by being down or by crashing in a ceremony. */
export class CatchUp {
  /** The addresses that are being asked, so that a silent one holds up no other. */
  readonly #fetches = new Map<string, Promise<void>>();
  #lastAt = -Infinity;
  #pause = FIRST_PAUSE;
  #lacksHistory = true;

  constructor(
    private readonly node: NodeContext,
    private readonly tracker: EpochTracker,
  ) {
    tracker.on('changed', () => (this.#lacksHistory = true));
  }

  tick(): void {
    const { signer, head, summary } = this.tracker;
    const isUpToDate =
      signer?.unlinked.length === 0 &&
      !this.#lacksHistory &&
      summary.shares.every(({ digest }) => digest === head?.digest);
    if (isUpToDate) this.#pause = FIRST_PAUSE;
    if (performance.now() - this.#lastAt < (isUpToDate ? ROUTINE_PAUSE : this.#pause)) return;
    this.#pause = Math.min(this.#pause * 1.5, LONGEST_PAUSE);
    void this.run();
  }

  /** Asks every address that the node knows. It never rejects. */
  async run(): Promise<void> {
    const { file, identity, summary } = this.tracker;
    const { proposal } = summary.order ?? {};
    const cards = [
      ...(file?.issuers ?? []),
      ...(proposal?.issuers ?? []),
      ...(proposal?.parent?.issuers ?? []),
    ];
    const others = cards.filter((card) => signingKey(card.identity) !== signingKey(identity));
    const addresses = new Set(others.flatMap(({ url, replicas = [] }) => [url, ...replicas]));
    this.#lastAt = performance.now();
    await Promise.all([...addresses].map((url) => this.#fetches.get(url) ?? this.#fetch(url)));
  }

  #fetch(url: string): Promise<void> {
    const fetched = withCertificates(url, this.node.closed, (ask) => this.#learn(ask))
      .then(() => void this.node.newerAddresses.delete(url))
      .catch((error: unknown) => {
        if (!(error instanceof QuorateError)) return;
        if (error.code === 'unsupported-version') return this.#markNewer(url);
        if (error.code !== 'invalid-committee') return this.node.onFailure(error);
        this.node.onEvent({ type: 'false-certificate', url, reason: error.message });
      })
      .finally(() => this.#fetches.delete(url));
    this.#fetches.set(url, fetched);
    return fetched;
  }

  #markNewer(url: string): void {
    const { newerAddresses, onEvent } = this.node;
    if (newerAddresses.has(url)) return;
    newerAddresses.add(url);
    const { message } = newerRelease('certificates of an unknown version');
    onEvent({ type: 'unsupported-version', url, reason: message });
  }

  async #learn(ask: AskCertificates): Promise<void> {
    const { store } = this.node;
    const tip = await store.tip();
    const root = tip.length > 0 ? [] : await this.#root(ask);
    if (tip.length + root.length === 0) return;
    const found = await followChain([...tip, ...root], ask, this.node.firstThread);
    // A newcomer takes on the approved parent only with a successor, since it is no member of that.
    const adopts = found.length > 0 || root.some(({ digest }) => this.#holds(digest));
    if (adopts && !this.#wouldLoseShare(found) && (await store.adopt([...root, ...found])))
      await this.tracker.sync();
    if (this.#lacksHistory) await this.#learnHistory(ask);
  }

  /** What a node without certificates trusts: its operator's approval, or its own acknowledgement. */
  async #root(ask: AskCertificates): Promise<Epoch[]> {
    const { order, shares } = this.tracker.summary;
    const { firstThread } = this.node;
    if (order?.proposal?.parent) return [await epochOf(firstThread, order.proposal.parent)];
    const [first] = shares.length > 0 ? await fetchPage(ask, 0) : [];
    const epoch = first && (await checkEpoch(firstThread, first));
    return epoch && this.#holds(epoch.digest) ? [epoch] : [];
  }

  /**
   * An attempt that was given up can be certified later, when its newcomers are long gone. So a node
   * leaves a branch in which it holds a share only for one in which it does too, or on its operator's word.
   */
  #wouldLoseShare(found: readonly Epoch[]): boolean {
    const { head, summary } = this.tracker;
    if (!head || !this.#holds(head.digest) || found[0]?.parent === head.digest) return false;
    const approved = summary.order?.proposal?.parent?.epoch;
    return !found.some(({ digest, epoch }) => this.#holds(digest) || epoch === approved);
  }

  #holds(digest: string): boolean {
    return this.tracker.summary.shares.some((share) => share.digest === digest);
  }

  /** A newcomer needs the epochs before its own to lead old wallets on. */
  async #learnHistory(ask: AskCertificates): Promise<void> {
    const { store } = this.node;
    const [oldest] = await store.chain(0, 1);
    if (oldest?.parent === undefined) {
      this.#lacksHistory = false;
      return;
    }
    const history = await fetchHistory(ask, this.node.firstThread, oldest);
    if (history) await store.write((sql) => addHistory(sql, history));
  }
}
