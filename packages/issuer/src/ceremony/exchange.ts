// The messages of a ceremony on its mesh.
//
// A frame is ROUND and a message, or ABORT, a reason and the numbers of the issuers concerned.

import { concat, QuorateError, type ErrorDetails } from '@quorate/sdk/internal/runtime';

import { Topic, type Channel } from '../mesh/channel.js';
import { NEWER_CALLER, type Mesh } from '../mesh/mesh.js';
import type { CeremonyProgress } from '../types/ceremony.js';
import type { CeremonyKind } from '../types/order.js';
import type { Plan } from './proposal.js';

type Stages = readonly CeremonyProgress['stage'][];
const KEY_GENERATION: Stages = ['greeting', 'dealing', 'committing', 'opening', 'acknowledging'];
const RESHARING: Stages = ['greeting', 'committing', 'dealing', 'acknowledging'];
const TITLES = { keygen: 'Key generation', refresh: 'The refresh', reshare: 'Resharing' };
/** A peer needs this node's message to finish a round, so it is never two rounds ahead. */
const MAX_QUEUED = 2;

const ROUND = 0;
const ABORT = 1;
/** Why a node gave up. Peers get a code, so that no text of theirs reaches an operator's log. */
const Reason = { stopped: 0, silence: 1, configuration: 2, check: 3, version: 4 } as const;

export interface CeremonyExchangeOptions {
  /** Of the plan's participants. It must be new for each attempt. */
  mesh: Mesh;
  kind: CeremonyKind;
  plan: Plan;
  /** This node's number among the participants. */
  self: number;
  /** Milliseconds for the whole ceremony, including the wait for peers. */
  timeout: number;
  signal?: AbortSignal | undefined;
  onProgress?: ((progress: CeremonyProgress) => void) | undefined;
}

export interface Message {
  peer: number;
  bytes: Uint8Array;
}

/** Deals are secret, so every copy of a message is wiped once it has been used. */
export function wipe(messages: readonly Message[]): void {
  for (const { bytes } of messages) bytes.fill(0);
}

/** Exchanges one message with each peer in each round, and notices when that can no longer happen. */
export class CeremonyExchange {
  readonly #stages: Stages;
  readonly #timer: NodeJS.Timeout;
  /** For each peer, its messages that no round has taken yet. */
  readonly #queues = new Map<number, Uint8Array[]>();
  /** For each peer that this node dials, why the last attempt failed. */
  readonly #dialFaults = new Map<number, string>();
  #roundsDone = 0;
  #outbox: readonly Message[] = [];
  #pending: { resolve(inbox: Message[]): void; reject(error: QuorateError): void } | undefined;
  /** The first thing that went wrong, and the reason and numbers to send to peers. */
  #failure: { error: QuorateError; report: number[] } | undefined;

  constructor(private readonly options: CeremonyExchangeOptions) {
    const { mesh, plan, self, timeout, signal } = options;

    this.#stages = plan.proposal.parent ? RESHARING : KEY_GENERATION;
    for (let peer = 1; peer <= plan.participants.length; peer++)
      if (peer !== self) this.#queues.set(peer, []);
    mesh.on('open', this.#sendRound).on('message', this.#onMessage).on('close', this.#onClose);
    mesh.on('unreachable', this.#onUnreachable);
    this.#timer = setTimeout(() => this.#onTimeout(timeout), timeout);
    signal?.addEventListener('abort', this.#onCancel);
    if (signal?.aborted) this.#onCancel();
  }

  /** Sends this round's messages, and gives the peers', which the caller wipes. */
  sendAndReceive(outbox: readonly Message[]): Promise<Message[]> {
    return new Promise((resolve, reject) => {
      wipe(this.#outbox);
      this.#outbox = outbox;
      for (const channel of this.#channels()) this.#sendRound(channel);
      this.#pending = { resolve, reject };
      this.#settle();
    });
  }

  /** Throws an error that is this node's own fault, so that no peer is blamed for it. */
  readonly failLocally = (error: QuorateError): never => {
    this.#failure = { error, report: [Reason.stopped, this.options.self] };
    throw error;
  };

  /** Spares the peers their time-outs. An error that did not arise here is a failed check. */
  tellPeers(error: unknown): void {
    const culprit = error instanceof QuorateError ? error.issuer : undefined;
    const unblamed = this.#roundsDone === 1 ? Reason.configuration : Reason.check;
    const failedCheck = culprit === undefined ? [unblamed] : [Reason.check, culprit];
    const failure = this.#failure;
    const report = failure && failure.error === error ? failure.report : failedCheck;
    const frame = Uint8Array.of(ABORT, ...report);
    for (const channel of this.#channels()) channel.send(Topic.ceremony, frame);
  }

  close(): void {
    const { mesh, signal } = this.options;
    mesh.off('open', this.#sendRound).off('message', this.#onMessage).off('close', this.#onClose);
    mesh.off('unreachable', this.#onUnreachable);
    signal?.removeEventListener('abort', this.#onCancel);
    clearTimeout(this.#timer);
    wipe(this.#outbox);
    for (const bytes of [...this.#queues.values()].flat()) bytes.fill(0);
  }

  #channels(): Channel[] {
    return [...this.#queues.keys()].flatMap((peer) => this.options.mesh.channel(peer) ?? []);
  }

  #waitingFor(): number[] {
    return [...this.#queues].filter(([, queue]) => queue.length === 0).map(([peer]) => peer);
  }

  /** How many messages the peer has sent. */
  #countFrom(peer: number): number {
    return this.#roundsDone + (this.#queues.get(peer)?.length ?? 0);
  }

  #hasSentAll(peer: number): boolean {
    return this.#countFrom(peer) === this.#stages.length;
  }

  /** Only greetings can find their channel unopened: later rounds have heard from every peer. */
  readonly #sendRound = (channel: Channel): void => {
    const message = this.#outbox.find(({ peer }) => peer === channel.peer);
    if (message === undefined || this.#failure) return;
    const frame = concat(Uint8Array.of(ROUND), message.bytes);
    channel.send(Topic.ceremony, frame);
    frame.fill(0);
  };

  readonly #onMessage = ({ peer }: Channel, topic: Topic, frame: Uint8Array): void => {
    const queue = this.#queues.get(peer);
    if (topic !== Topic.ceremony || queue === undefined) return;
    const [type = ROUND] = frame;
    const isNewer = (): boolean =>
      type !== ROUND || this.options.mesh.instance.call('ceremonyIsNewer', frame.subarray(1));
    if (type === ABORT) {
      this.#onAbort(peer, frame);
    } else if (this.#countFrom(peer) === 0 && isNewer()) {
      // The greeting settles the version, so a later claim is cheating.
      this.#onNewer(peer);
    } else if (frame[0] === ROUND && queue.length < MAX_QUEUED && !this.#hasSentAll(peer)) {
      queue.push(frame.subarray(1));
      this.#settle();
    } else {
      this.#onOutOfTurn(peer);
    }
  };

  #onOutOfTurn(peer: number): void {
    const text = `issuer ${peer} sent a message out of turn. Start again without that issuer.`;
    this.#fail([Reason.check, peer], text, { issuer: peer });
  }

  #onAbort(peer: number, frame: Uint8Array): void {
    const reason = frame[1] ?? Reason.stopped;
    const numbers = this.options.plan.participants.map((_, index) => index + 1);
    const named = numbers.filter((number) => frame.includes(number, 2));
    const issuers = numbers.filter((number) => number === peer || named.includes(number));
    const text = `issuer ${peer} gave up${describeReport(reason, named)}. Ask its operator, then start again on all issuers.`;
    // Passing the report on lets a node that hears from this one first learn the same.
    this.#fail([reason, ...named], text, { issuers });
  }

  readonly #onClose = ({ peer }: Channel): void => {
    // A peer that has finished may leave before this node has.
    if (this.#hasSentAll(peer)) return;
    if (this.options.mesh.versionOf(peer).isNewer)
      return this.#countFrom(peer) === 0 ? this.#onNewer(peer) : this.#onOutOfTurn(peer);
    const text = `the connection to issuer ${peer} was lost. Check that it is running, then start again on all issuers.`;
    this.#fail([Reason.silence, peer], text, { issuers: [peer] });
  };

  #onNewer(peer: number): void {
    const text = `issuer ${peer} runs a newer release. Update @quorate/issuer, then start again on all issuers.`;
    this.#fail([Reason.version, peer], text, { issuers: [peer] });
  }

  readonly #onUnreachable = (peer: number, reason: string): void => {
    this.#dialFaults.set(peer, ` Dialling issuer ${peer} gave: ${reason}`);
  };

  #onTimeout(timeout: number): void {
    const issuers = this.#waitingFor();
    const { mesh } = this.options;
    const unopened = issuers.filter((peer) => !mesh.channel(peer));
    // No channel vouches for these claims, so they are only hints.
    const newer = unopened.filter((peer) => mesh.versionOf(peer).isNewer);
    const hint =
      newer.length > 0 ? ` A newer release may run on ${name(newer)}. Update @quorate/issuer.` : '';
    const caller = mesh.hasNewerCaller ? ` ${NEWER_CALLER}` : '';
    const faults = unopened.map((peer) => this.#dialFaults.get(peer) ?? '').join('');
    const remedy =
      this.#roundsDone === 0
        ? 'Check that all issuers are running, can reach each other and were given the same list.'
        : 'Start again on all issuers.';
    const text = `${name(issuers)} did not answer within ${Math.round(timeout / 1000)} s. ${remedy}${faults}${hint}${caller}`;
    this.#fail([Reason.silence, ...issuers], text, { issuers });
  }

  readonly #onCancel = (): void => {
    const cause: unknown = this.options.signal?.reason;
    this.#fail([Reason.stopped, this.options.self], 'it was cancelled on this node.', { cause });
  };

  #fail(report: number[], text: string, details: ErrorDetails): void {
    const what = TITLES[this.options.kind];
    const code = (report[0] ?? 0) >= Reason.version ? 'unsupported-version' : 'ceremony-failed';
    const error = new QuorateError(code, `${what} failed: ${text}`, details);
    this.#failure ??= { error, report };
    this.#settle();
  }

  #settle(): void {
    if (this.#pending && !this.#failure) this.#report();
    const pending = this.#pending;
    if (pending === undefined || (!this.#failure && this.#waitingFor().length > 0)) return;
    this.#pending = undefined;
    if (this.#failure) pending.reject(this.#failure.error);
    else pending.resolve(this.#takeRound());
  }

  #takeRound(): Message[] {
    this.#roundsDone++;
    return [...this.#queues].flatMap(([peer, queue]) =>
      queue.splice(0, 1).map((bytes) => ({ peer, bytes })),
    );
  }

  #report(): void {
    const stage = this.#stages[this.#roundsDone];
    if (stage === undefined) return;
    const [round, rounds] = [this.#roundsDone + 1, this.#stages.length];
    try {
      this.options.onProgress?.({ stage, round, rounds, waitingFor: this.#waitingFor() });
    } catch (cause) {
      this.#fail([Reason.stopped, this.options.self], 'onProgress threw an error.', { cause });
    }
  }
}

/** What a peer claims, which this node cannot confirm. */
function describeReport(reason: number, named: readonly number[]): string {
  const claim = {
    [Reason.stopped]: `the ceremony was cancelled on ${name(named)}`,
    [Reason.silence]: `${name(named)} did not answer`,
    [Reason.configuration]: 'the issuers were given different settings',
    [Reason.check]: `a message from ${name(named)} failed a check`,
    [Reason.version]: `${name(named)} runs a newer release`,
  }[reason];
  return claim ? `, reporting that ${claim}` : ', for a reason that only a newer release knows';
}

function name(issuers: readonly number[]): string {
  if (issuers.length === 0) return 'some issuer';
  return `${issuers.length === 1 ? 'issuer' : 'issuers'} ${issuers.join(', ')}`;
}
