// Keeps a member's orders, approvals and heads in step with its store and with its peers.

import { fromBase64Url, hasCode, messageOf, toBase64Url } from '@quorate/sdk/internal/runtime';

import type { Channel } from '../mesh/channel.js';
import type { Mesh } from '../mesh/mesh.js';
import { PeerRpc, type NoticeOf } from '../mesh/peer-rpc.js';
import type { Accounts } from '../revocation/accounts.js';
import { Lists } from '../revocation/lists.js';
import {
  PAGE,
  REVOCATION,
  type Answer,
  type Question,
  type RevocationRpc,
} from '../revocation/messages.js';
import { Orders } from '../revocation/orders.js';
import type { SigningContext } from '../signing/context.js';
import { readState, writeState } from '../store/revocation-state.js';
import { readApprovals } from '../store/revocations.js';
import type { Thread } from '../threads/thread.js';
import { unixTime } from '../time.js';
import type { RevocationStatus } from '../types/status.js';
import { Approvals } from './approvals.js';
import { Asker } from './asker.js';
import { Heads, knownHead } from './heads.js';
import { Merges } from './merges.js';
import { RevocationSigner } from './signer.js';

/** How often it looks for what commands and other replicas have written to the store. */
const TICK = 250;
/** However often peers wake it. */
const SHORTEST_TICK = 5;
/** Approvals lapse with time alone. */
const REREAD = 60_000;
/** Peers decide how much is written of their approvals: a pause in milliseconds, and characters for each more. */
const [SHOW_PAUSE, SHOW_RATE] = [100, 20];
/** Each visitor of a site downloads the list, which by now has 640 kB. */
const LONG_LIST = 20_000;

export class Publisher {
  readonly #peers: RevocationRpc;
  readonly #orders: Orders;
  readonly #lists: Lists;
  readonly #heads: Heads;
  readonly #approvals: Approvals;
  readonly #merges: Merges;
  readonly #signer: RevocationSigner;
  readonly #asker: Asker;
  readonly #closed = new AbortController();
  /** Settles once the notices that a channel has brought so far are stored. */
  readonly #intake = new WeakMap<Channel, Promise<void>>();
  readonly #toldHead = new WeakMap<Channel, string>();
  /** How many orders the peers have been sent, or could merge at the start. */
  #passedOn: number | undefined;
  #changes: { value: string | undefined; readAt: number } | undefined;
  #shown = { version: '', text: '', until: 0 };
  #warnedOf = '';
  #asking: Promise<void> | undefined;
  #isWoken = false;
  #interrupt = (): void => undefined;

  /** Call it before the mesh starts. */
  constructor(
    private readonly context: SigningContext,
    private readonly accounts: Accounts,
    mesh: Mesh,
  ) {
    const handler = { answer: this.#answer.bind(this), onNotice: this.#onNotice.bind(this) };
    const peers = (this.#peers = new PeerRpc(mesh, REVOCATION, handler, context.onFailure));
    const orders = (this.#orders = new Orders(context, context.file.keys.bbs.publicKey));
    const lists = (this.#lists = new Lists(orders, accounts, context.threads.at(-1) as Thread));
    const heads = (this.#heads = new Heads(context, lists));
    const approvals = (this.#approvals = new Approvals(peers));
    const signer = (this.#signer = new RevocationSigner(context, {
      accounts,
      orders,
      lists,
      heads,
    }));
    this.#asker = new Asker(context, { accounts, orders, lists, heads, approvals, signer }, peers);
    this.#merges = new Merges(context, peers, orders, this.#closed.signal, () => this.wake());
    void this.#run();
  }

  get status(): RevocationStatus {
    const time = this.#heads.published?.time;
    return { listed: this.#lists.latest?.handles.size, head: time && time * 1000 };
  }

  /** Has it look at once, and not at the next tick. */
  wake(): void {
    this.#isWoken = true;
    this.#interrupt();
  }

  close(): void {
    this.#closed.abort();
    this.wake();
  }

  async #run(): Promise<void> {
    while (!this.#closed.signal.aborted) {
      this.#isWoken = false;
      await this.#tick().catch((error: unknown) => {
        if (!this.#closed.signal.aborted) this.context.onFailure(error);
      });
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, this.#isWoken ? SHORTEST_TICK : TICK);
        this.#interrupt = () => (clearTimeout(timer), void setTimeout(resolve, SHORTEST_TICK));
      });
    }
  }

  async #tick(): Promise<void> {
    await this.#read();
    this.#closed.signal.throwIfAborted();
    this.accounts.mergedAt = await this.#merges.tick(this.accounts.mergedAt);
    await this.#passOn();
    await this.#showApprovals();
    if (!this.accounts.hasSalt) return;
    await this.#heads.publish(this.#orders.all.length);
    const list = await this.#lists.at(unixTime());
    if (list.handles.size >= LONG_LIST && list.digest !== this.#warnedOf)
      this.context.onEvent({ type: 'long-list', listed: list.handles.size });
    this.#warnedOf = list.digest;
    if (this.#asking || !this.accounts.isReady || !this.#merges.isSettled) return;
    // A peer must have an order before it is asked for a head with that.
    if (this.#passedOn !== this.#orders.all.length) return;
    this.#closed.signal.throwIfAborted();
    this.#asking = this.#asker.next(list)?.finally(() => {
      this.#asking = undefined;
      this.wake();
    });
  }

  async #read(): Promise<void> {
    const { store } = this.context;
    const state = await store.read((sql) =>
      readState(sql, 'changes', 'head', 'published', 'merged'),
    );
    const known = this.#changes;
    if (!known || known.value !== state.changes || performance.now() - known.readAt > REREAD) {
      await this.#orders.load();
      const approvals = await store.read((sql) => readApprovals(sql));
      this.#approvals.own = approvals.filter(({ hasLapsed }) => !hasLapsed);
      this.#changes = { value: state.changes, readAt: performance.now() };
    }
    this.#heads.newest = knownHead(state.head);
    this.#heads.published = knownHead(state.published?.head);
    this.accounts.mergedAt = state.merged;
  }

  async #passOn(): Promise<void> {
    const { all } = this.#orders;
    const fresh = all.slice(this.#passedOn ?? all.length).map(({ name }) => name);
    const count = all.length;
    if (fresh.length > 0) {
      const orders = fresh.length > PAGE ? undefined : await this.#orders.signed(fresh);
      for (const channel of this.#peers.channels)
        this.#peers.notify(channel, orders ? { type: 'new-orders', orders } : { type: 'merge' });
    }
    this.#passedOn = count;
    this.#approvals.announce();
    const head = this.#heads.newest?.text;
    for (const channel of this.#peers.channels) {
      if (head === undefined || this.#toldHead.get(channel) === head) continue;
      this.#peers.notify(channel, { type: 'head', head });
      this.#toldHead.set(channel, head);
    }
  }

  async #showApprovals(): Promise<void> {
    const version = `${this.#approvals.changes} ${this.#peers.channels.length}`;
    const shown = this.#shown;
    if (this.context.replica > 1 || version === shown.version || performance.now() < shown.until)
      return;
    const peers = this.#approvals.summary();
    const text = JSON.stringify(peers);
    if (text !== shown.text)
      await this.context.store.write((sql) => writeState(sql, 'peers', peers));
    this.#shown = {
      version,
      text,
      until: performance.now() + SHOW_PAUSE + text.length / SHOW_RATE,
    };
  }

  async #answer(question: Question, channel: Channel): Promise<Answer<Question> | undefined> {
    if (question.type !== 'sign') return this.#orders.answer(question, channel);
    try {
      const request = fromBase64Url(question.request);
      const reply = await this.#signer.answer(channel.peer, request, this.#intake.get(channel));
      return { reply: toBase64Url(reply) };
    } catch (error) {
      this.context.onFailure(error);
      return {
        refusal: hasCode(error, 'storage-failed') ? 'its storage has failed.' : messageOf(error),
      };
    }
  }

  #onNotice(channel: Channel, notice: NoticeOf<typeof REVOCATION>): Promise<void> {
    const take = async (): Promise<void> => {
      if (notice.type === 'approvals') this.#approvals.onNotice(channel, notice.approvals);
      else if (notice.type === 'new-orders') await this.#orders.add(notice.orders);
      else if (notice.type === 'head') await this.#heads.add(notice.head);
      else this.#merges.repeat(channel);
      this.wake();
    };
    const taken = (this.#intake.get(channel) ?? Promise.resolve())
      .then(take)
      .catch((error: unknown) => {
        if (notice.type === 'new-orders') this.#merges.onFailure(channel, error);
        else this.context.onFailure(error);
      });
    this.#intake.set(channel, taken);
    return taken;
  }
}
