// Decides when this node asks for an order or a head, and then acts as the wallet.

import { randomInt } from 'node:crypto';

import type { SignerSet, Step } from '@quorate/sdk/internal/boundary';
import {
  fromBase64Url,
  fromHex,
  messageOf,
  QuorateError,
  toBase64Url,
} from '@quorate/sdk/internal/runtime';

import type { Channel } from '../mesh/channel.js';
import type { List } from '../revocation/lists.js';
import type { RevocationRpc } from '../revocation/messages.js';
import { idOf } from '../revocation/operator.js';
import type { SigningContext } from '../signing/context.js';
import type { Approval } from '../store/types.js';
import { unixTime } from '../time.js';
import type { Approvals } from './approvals.js';
import { PATIENCE, type RevocationParts, type RevocationSigner } from './signer.js';

/** In seconds: the age at which a head is renewed, and how far ahead of the clock one is asked for. */
const [RENEWAL, LEAD] = [600, 30];
/** A corrupt member may hold back a head with the old list, for as far ahead as signers allow. */
const SIGNERS_SKEW = 60;
/** Milliseconds that each member with a lower number gets, so that most often only one asks. */
const TURN = 500;
/** In a run of orders the list never rests, so all members take turns: orders, and then only the head. */
const [FOR_ORDERS, FOR_HEAD] = [5_000, 10_000];
const [FIRST_PAUSE, LONGEST_PAUSE] = [100, 10_000];
/** Members that ask at once spoil a try or two for each other. */
const QUIET_FAILURES = 3;
const HEAD = 'head';

type Signer = Pick<Channel, 'peer' | 'replica'>;

interface Task {
  /** By `performance.now()`. */
  due: number;
  failures: number;
}

export class Asker {
  /** By the id of an approval, or `HEAD`. */
  #tasks = new Map<string, Task>();
  /** The peers that last signed a head. */
  #proven: readonly Signer[] = [];
  /** The newest head, and when it was last seen to be new or right. */
  #current = { time: 0, at: 0 };
  /** This node's list, and the time past any for which it may have signed another. */
  #present = { digest: '', time: 0 };
  /** This node has had an order signed, so its head waits for nobody's turn. */
  #hasNews = false;

  constructor(
    private readonly context: SigningContext,
    private readonly parts: RevocationParts & { approvals: Approvals; signer: RevocationSigner },
    private readonly peers: RevocationRpc,
  ) {}

  /** Makes one request, if any is due. `list` is the present one. It never rejects. */
  next(list: List): Promise<void> | undefined {
    const { approvals, heads } = this.parts;
    const [now, tasks] = [performance.now(), new Map<string, Task>()];
    const isDue = (id: string, channels: Channel[], isFirst = false): boolean => {
      const members = new Set(channels.map(({ peer }) => peer));
      if (members.size + 1 < this.context.threshold) return false;
      const before = isFirst ? 0 : [...members].filter((peer) => peer < this.context.issuer).length;
      const task = this.#tasks.get(id) ?? { due: now + before * TURN, failures: 0 };
      tasks.set(id, task);
      return task.due <= now;
    };
    const orders = approvals.own.filter((each) =>
      isDue(idOf(each), this.#linked(approvals.channelsFor(each))),
    );
    const { time = 0, digest } = heads.newest ?? {};
    if (this.#present.digest !== list.digest)
      this.#present = { digest: list.digest, time: unixTime() + SIGNERS_SKEW + 1 };
    const least = this.#present.time <= unixTime() + LEAD ? this.#present.time : 0;
    const isOutdated = digest !== list.digest || time < least || unixTime() - time >= RENEWAL;
    const needsHead = isOutdated && isDue(HEAD, this.#linked(this.peers.channels), this.#hasNews);
    this.#tasks = tasks;

    if (!isOutdated || time !== this.#current.time) this.#current = { time, at: now };
    const isOrdersTurn = (now - this.#current.at) % (FOR_ORDERS + FOR_HEAD) < FOR_ORDERS;
    const mayWait = orders.length > 0 && isOrdersTurn;
    if (needsHead && time < unixTime() + LEAD && !mayWait)
      return this.#attempt(HEAD, 'head', (task) =>
        this.#askHead(Math.max(unixTime(), time + 1, least), task),
      );
    if (!mayWait) return undefined;
    // At random, so that members who ask at once take different ones.
    const order = orders[randomInt(orders.length)] as Approval;
    return this.#attempt(idOf(order), 'order', () => this.#askOrder(order));
  }

  #linked(channels: readonly Channel[]): Channel[] {
    return channels.filter(({ peer, replica }) => this.context.links.isUp(peer, replica));
  }

  async #attempt(
    id: string,
    subject: 'head' | 'order',
    ask: (task: Task) => Promise<void>,
  ): Promise<void> {
    const task = this.#tasks.get(id) as Task;
    try {
      await ask(task);
      this.#tasks.delete(id);
    } catch (error) {
      this.context.onFailure(error);
      const pause = Math.min(FIRST_PAUSE * 2 ** task.failures++, LONGEST_PAUSE);
      task.due = performance.now() + pause * (0.5 + Math.random());
      if (task.failures > QUIET_FAILURES)
        this.context.onEvent({ type: 'revocation-failed', subject, reason: messageOf(error) });
    }
  }

  async #askHead(time: number, { failures }: Task): Promise<void> {
    const { instance, signer } = this.context;
    const { lists, heads } = this.parts;
    const digest = fromHex((await lists.at(time)).digest);
    const chosen = this.#choose(this.peers.channels, failures === 0 ? this.#proven : []);
    const head = await this.#sign(chosen, (set) =>
      instance.call('headRequest', signer, time, digest, set),
    );
    [this.#proven, this.#hasNews] = [chosen, false];
    await heads.add(head);
  }

  async #askOrder(approval: Approval): Promise<void> {
    const { instance, signer } = this.context;
    const chosen = this.#choose(this.parts.approvals.channelsFor(approval), []);
    const begin = (set: SignerSet): Step =>
      instance.call('orderRequest', signer, approval, approval.bar, set);
    await this.parts.orders.add([await this.#sign(chosen, begin)]);
    this.#hasNews = true;
  }

  /** One channel to each of t − 1 peers: the `preferred` ones if they are there, and else at random. */
  #choose(channels: readonly Channel[], preferred: readonly Signer[]): Channel[] {
    const rankOf = ({ peer, replica }: Channel): number =>
      preferred.some((each) => each.peer === peer && each.replica === replica) ? -1 : Math.random();
    const inOrder = (all: Iterable<Channel>): Channel[] =>
      Array.from(all, (channel) => ({ channel, rank: rankOf(channel) }))
        .sort((a, b) => a.rank - b.rank)
        .map(({ channel }) => channel);
    // Each member is drawn once, however many replicas it has.
    const byPeer = new Map(
      inOrder(this.#linked(channels))
        .reverse()
        .map((each) => [each.peer, each]),
    );
    return inOrder(byPeer.values()).slice(0, this.context.threshold - 1);
  }

  /** Gives what was signed, with its signature, in base64url. */
  async #sign(channels: readonly Channel[], begin: (set: SignerSet) => Step): Promise<string> {
    const { instance, issuer, replica } = this.context;
    const all = [
      { issuer, replica },
      ...channels.map(({ peer, replica }) => ({ issuer: peer, replica })),
    ];
    const signers = all.sort((a, b) => a.issuer - b.issuer);
    const { handle, messages } = begin({ signers, now: unixTime() });
    try {
      // All answers are awaited, since a peer takes no second request before it has ended the first.
      const outcomes = await Promise.allSettled(
        signers.map((signer, k) => {
          const [request, channel] = [
            messages[k] as Uint8Array,
            channels.find(({ peer }) => peer === signer.issuer),
          ];
          return channel
            ? this.#askPeer(channel, request)
            : this.parts.signer.answer(issuer, request);
        }),
      );
      const replies = outcomes.flatMap((each) => (each.status === 'fulfilled' ? [each.value] : []));
      if (replies.length === signers.length)
        return toBase64Url(instance.call('revocationFinish', handle, replies));
      const reasons = outcomes.flatMap((each, k) => {
        if (each.status === 'fulfilled') return [];
        this.context.onFailure(each.reason);
        return `Issuer ${signers[k]?.issuer}: ${messageOf(each.reason)}`;
      });
      throw new QuorateError('no-quorum', reasons.join(' '));
    } finally {
      instance.call('release', handle);
    }
  }

  async #askPeer(channel: Channel, request: Uint8Array): Promise<Uint8Array> {
    const answer = await this.peers.ask(
      channel,
      { type: 'sign', request: toBase64Url(request) },
      PATIENCE,
    );
    if (answer && 'reply' in answer) return fromBase64Url(answer.reply);
    throw new QuorateError('refused', answer?.refusal.slice(0, 200) ?? 'it did not answer.');
  }
}
