// Carries the rounds of key generation over the mesh. Rust makes and checks every message.
//
// A frame is ROUND and a message, or ABORT, a reason and the numbers of the issuers concerned.

import type { CredentialDefinition } from '@quorate/sdk';
import {
  QuorateError,
  Reader,
  Writer,
  concat,
  decodeCommitteeFile,
  writeDefinitions,
  type CommitteeFile,
  type ErrorDetails,
} from '@quorate/sdk/internal';

import type { Engine } from './engine.js';
import { Topic, type Channel, type Member, type Mesh } from './mesh/mesh.js';

const STAGES = ['greeting', 'dealing', 'committing', 'opening', 'acknowledging'] as const;
const DEFAULT_TIMEOUT = 120_000;
/** Longer timers fire at once. */
const MAX_TIMEOUT = 2 ** 31 - 1;
/** A peer needs this node's message to finish a round, so it is never two rounds ahead. */
const MAX_QUEUED = 2;

const ROUND = 0;
const ABORT = 1;
/** Why a node gave up. Peers get a code, so that no text of theirs reaches an operator's log. */
const Reason = { stopped: 0, silence: 1, configuration: 2, check: 3 } as const;

export interface CeremonyProgress {
  stage: (typeof STAGES)[number];
  /** The stage's number, from 1 to `rounds`. */
  round: number;
  rounds: number;
  /** The issuers whose message for this stage has not arrived. */
  waitingFor: number[];
}

export interface CeremonyOptions {
  engine: Engine;
  /** Must be new for each attempt, and be started right after this call. */
  mesh: Mesh;
  /** The handle of this node's identity. */
  identity: number;
  roster: readonly Member[];
  self: number;
  threshold: number;
  credentials?: readonly CredentialDefinition[] | undefined;
  /** Milliseconds for the whole ceremony, including the wait for peers. Two minutes by default. */
  timeout?: number | undefined;
  signal?: AbortSignal | undefined;
  onProgress?: ((progress: CeremonyProgress) => void) | undefined;
}

interface Message {
  peer: number;
  bytes: Uint8Array;
}

interface Step {
  handle: number;
  outbox: Message[];
  certificate: Uint8Array | undefined;
}

/**
 * Generates the committee's keys with all other issuers. The caller owns the `membership` handle.
 *
 * Fails with `ceremony-failed`. Its `issuer` is set only for a peer that certainly cheated, and its
 * `issuers` lists those that fell silent, or the one that gave up and any that it reported.
 */
export async function runCeremony(
  options: CeremonyOptions,
): Promise<{ membership: number; file: CommitteeFile }> {
  const { engine, identity, roster, self, threshold, timeout = DEFAULT_TIMEOUT } = options;
  if (!(typeof timeout === 'number' && timeout > 0 && timeout <= MAX_TIMEOUT)) {
    const message = `timeout must be from 1 to ${MAX_TIMEOUT} milliseconds.`;
    throw new QuorateError('invalid-argument', message);
  }
  const members = new Writer()
    .count(threshold)
    .list(roster, (writer, member) => writer.text(member.url).array(member.identity));
  const encodedRoster = writeDefinitions(members, options.credentials ?? []).finish();
  let step = readStep(engine.call('ceremonyBegin', identity, encodedRoster, self), roster.length);
  const exchange = new Exchange(options, timeout);
  try {
    while (step.certificate === undefined) {
      const inbox = await exchange.swap(step.outbox);
      try {
        step = readStep(
          engine.call('ceremonyAdvance', step.handle, identity, inbox),
          roster.length,
        );
      } finally {
        inbox.fill(0);
      }
    }
    return { membership: step.handle, file: decodeCommitteeFile(step.certificate) };
  } catch (error) {
    engine.call('release', step.handle);
    exchange.tellPeers(error);
    throw error;
  } finally {
    wipe(step.outbox);
    exchange.close();
  }
}

function readStep(bytes: Uint8Array, size: number): Step {
  return Reader.whole(bytes, (reader) => ({
    handle: reader.u32(),
    outbox: reader.list(size, () => ({ peer: reader.count(), bytes: reader.bytes() })),
    certificate: reader.optional(() => reader.bytes()),
  }));
}

/** Deals are secret, so every copy of a message is wiped once it has been used. */
function wipe(messages: readonly Message[]): void {
  for (const { bytes } of messages) bytes.fill(0);
}

/** Swaps one message with each peer in each round, and notices when that can no longer happen. */
class Exchange {
  readonly #options: CeremonyOptions;
  readonly #timer: NodeJS.Timeout;
  /** For each peer, its messages that no round has taken yet. */
  readonly #queues = new Map<number, Uint8Array[]>();
  /** For each peer that this node dials, why the last attempt failed. */
  readonly #dialFaults = new Map<number, string>();
  #roundsDone = 0;
  #outbox: readonly Message[] = [];
  #pending: { resolve(inbox: Uint8Array): void; reject(error: QuorateError): void } | undefined;
  /** The first thing that went wrong, and the reason and numbers to send to peers. */
  #failure: { error: QuorateError; report: number[] } | undefined;

  constructor(options: CeremonyOptions, timeout: number) {
    this.#options = options;
    const { mesh, roster, self, signal } = options;
    for (let peer = 1; peer <= roster.length; peer++) if (peer !== self) this.#queues.set(peer, []);
    mesh.on('open', this.#sendRound).on('message', this.#onMessage).on('close', this.#onClose);
    mesh.on('unreachable', this.#onUnreachable);
    this.#timer = setTimeout(() => this.#onTimeout(timeout), timeout);
    signal?.addEventListener('abort', this.#onCancel);
    if (signal?.aborted) this.#onCancel();
  }

  /** Sends this round's messages, and gives the encoded list of the peers' messages. */
  swap(outbox: readonly Message[]): Promise<Uint8Array> {
    return new Promise((resolve, reject) => {
      wipe(this.#outbox);
      this.#outbox = outbox;
      for (const channel of this.#channels()) this.#sendRound(channel);
      this.#pending = { resolve, reject };
      this.#settle();
    });
  }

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
    const { mesh, signal } = this.#options;
    mesh.off('open', this.#sendRound).off('message', this.#onMessage).off('close', this.#onClose);
    mesh.off('unreachable', this.#onUnreachable);
    signal?.removeEventListener('abort', this.#onCancel);
    clearTimeout(this.#timer);
    wipe(this.#outbox);
    for (const bytes of [...this.#queues.values()].flat()) bytes.fill(0);
  }

  #channels(): Channel[] {
    return [...this.#queues.keys()].flatMap((peer) => this.#options.mesh.channel(peer) ?? []);
  }

  #waitingFor(): number[] {
    return [...this.#queues].filter(([, queue]) => queue.length === 0).map(([peer]) => peer);
  }

  #hasSentAll(peer: number): boolean {
    return this.#roundsDone + (this.#queues.get(peer)?.length ?? 0) === STAGES.length;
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
    if (frame[0] === ABORT) {
      this.#onAbort(peer, frame);
    } else if (frame[0] === ROUND && queue.length < MAX_QUEUED && !this.#hasSentAll(peer)) {
      queue.push(frame.subarray(1));
      this.#settle();
    } else {
      const text = `issuer ${peer} sent a message out of turn. Start again without that issuer.`;
      this.#fail([Reason.check, peer], text, { issuer: peer });
    }
  };

  #onAbort(peer: number, frame: Uint8Array): void {
    const numbers = this.#options.roster.map((_, index) => index + 1);
    const named = numbers.filter((number) => frame.includes(number, 2));
    const issuers = numbers.filter((number) => number === peer || named.includes(number));
    const text = `issuer ${peer} gave up${hearsay(frame[1], named)}. Ask its operator, then start again on all issuers.`;
    // Passing the report on lets a node that hears from this one first learn the same.
    this.#fail([frame[1] ?? Reason.stopped, ...named], text, { issuers });
  }

  readonly #onClose = ({ peer }: Channel): void => {
    // A peer that has finished may leave before this node has.
    if (this.#hasSentAll(peer)) return;
    const text = `the connection to issuer ${peer} was lost. Check that it is running, then start again on all issuers.`;
    this.#fail([Reason.silence, peer], text, { issuers: [peer] });
  };

  readonly #onUnreachable = (peer: number, reason: string): void => {
    this.#dialFaults.set(peer, ` Dialling issuer ${peer} gave: ${reason}`);
  };

  #onTimeout(timeout: number): void {
    const issuers = this.#waitingFor();
    const unopened = issuers.filter((peer) => !this.#options.mesh.channel(peer));
    const faults = unopened.map((peer) => this.#dialFaults.get(peer) ?? '').join('');
    const remedy =
      this.#roundsDone === 0
        ? 'Check that all issuers are running, can reach each other and were given the same list.'
        : 'Start again on all issuers.';
    const text = `${name(issuers)} did not answer within ${timeout} ms. ${remedy}${faults}`;
    this.#fail([Reason.silence, ...issuers], text, { issuers });
  }

  readonly #onCancel = (): void => {
    const cause: unknown = this.#options.signal?.reason;
    this.#fail([Reason.stopped, this.#options.self], 'it was cancelled on this node.', { cause });
  };

  #fail(report: number[], text: string, details: ErrorDetails): void {
    const error = new QuorateError('ceremony-failed', `Key generation failed: ${text}`, details);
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

  #takeRound(): Uint8Array {
    this.#roundsDone++;
    const messages = [...this.#queues].flatMap(([peer, queue]) =>
      queue.splice(0, 1).map((bytes) => ({ peer, bytes })),
    );
    const inbox = new Writer()
      .list(messages, (writer, { peer, bytes }) => writer.count(peer).bytes(bytes))
      .finish();
    wipe(messages);
    return inbox;
  }

  #report(): void {
    const stage = STAGES[this.#roundsDone];
    if (stage === undefined) return;
    const [round, rounds] = [this.#roundsDone + 1, STAGES.length];
    try {
      this.#options.onProgress?.({ stage, round, rounds, waitingFor: this.#waitingFor() });
    } catch (cause) {
      this.#fail([Reason.stopped, this.#options.self], 'onProgress threw an error.', { cause });
    }
  }
}

/** What a peer claims, which this node cannot confirm. */
function hearsay(reason: number | undefined, named: readonly number[]): string {
  switch (reason) {
    case Reason.silence:
      return `, reporting that ${name(named)} did not answer`;
    case Reason.configuration:
      return ', reporting that the issuers were given different settings';
    case Reason.check:
      return `, reporting that a message from ${name(named)} failed a check`;
    default:
      return `, reporting that the ceremony was cancelled on ${name(named)}`;
  }
}

function name(issuers: readonly number[]): string {
  if (issuers.length === 0) return 'some issuer';
  return `${issuers.length === 1 ? 'issuer' : 'issuers'} ${issuers.join(', ')}`;
}
