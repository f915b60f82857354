import { EventEmitter } from 'node:events';

import type { CommitteeFile } from '@quorate/sdk';
import { LEASE_BYTES, type Epoch, type RequestFrame } from '@quorate/sdk/internal/protocol';
import { fromHex, QuorateError } from '@quorate/sdk/internal/runtime';

import type { BusyError } from '../front/busy.js';
import type { LiveRequest } from '../front/desk.js';
import { Mesh } from '../mesh/mesh.js';
import { shareRecords } from '../records/records.js';
import { Enrolments } from '../signing/enrolments.js';
import { Exchanges } from '../signing/exchange.js';
import { Greetings } from '../signing/greetings.js';
import { Links } from '../signing/links.js';
import { objectionToType } from '../signing/scope.js';
import { SigningService, type SigningParts } from '../signing/service.js';
import { Verdicts } from '../signing/verdicts.js';
import { Workload } from '../signing/workload.js';
import type { IssuerStatus } from '../status.js';
import { Crew } from '../threads/crew.js';
import { signingKey } from './card.js';
import { ClockWatch, describeOffset, ownOffset, peerOffset } from './clocks.js';
import type { NodeParts } from './parts.js';

/** The longest that a request waits for the policy, a thread and the peers, whatever its wallet asks. */
const MAX_PATIENCE = 60_000;
const CLOCK_CHECK_INTERVAL = 1_000;

interface SeatOptions {
  head: Epoch;
  file: CommitteeFile;
  /** This node's number in the file. */
  issuer: number;
  seed: Uint8Array;
  share: Uint8Array;
  /** Bans the operator with this signing key. */
  convict(peer: string, verdict: QuorateError): Promise<void>;
}

/** All that a node holds as a signer of one epoch. Nothing of it passes to the next. */
export class Seat extends EventEmitter<{ up: [] }> {
  readonly mesh: Mesh;
  readonly #enrolmentQuorum: number;
  readonly #parts: SigningParts;
  readonly #identity: number;
  readonly #file: CommitteeFile;
  readonly #banned = new Set<number>();
  readonly #service: SigningService;
  readonly #enrolments: Enrolments;
  readonly #greetings: Greetings;
  readonly #clockTimer: NodeJS.Timeout;

  private constructor(node: NodeParts, crew: Crew, options: SeatOptions) {
    super();
    const { instance, replica } = node;
    const { head, file, issuer, seed, share } = options;
    const operators = file.issuers.map(({ identity }) => signingKey(identity));
    const roster = file.issuers.map((card) => ({ ...card, identity: fromHex(card.identity) }));
    const identity = instance.call('identityOpen', seed, share);
    const mesh = new Mesh({ instance, identity, roster, self: issuer, replica });
    const verdicts = new Verdicts((peer, verdict) =>
      options.convict(operators[peer - 1] as string, verdict),
    );
    const links = new Links(crew, verdicts, mesh, node.onFailure);
    links.on('change', (channel, up, reason) => {
      node.onEvent({
        type: 'link',
        issuer: channel.peer,
        replica: channel.replica,
        up,
        ...(reason && { reason }),
      });
      if (up) this.emit('up');
    });
    const signer = instance.call('signerOpen', head.certificate, share, replica);
    const exchanges = new Exchanges(mesh);
    const quorum = instance.call('enrolmentQuorum', signer);
    this.#enrolmentQuorum = quorum;
    this.#parts = {
      ...node,
      signer,
      crew,
      verdicts,
      links,
      exchanges,
      workload: new Workload(node.threads.length, node.store),
      issuer,
      operators,
      committee: head.digest,
      file,
      records: shareRecords(node, { file, issuer, quorum, mesh, links }),
    };
    this.mesh = mesh;
    this.#identity = identity;
    this.#file = file;
    this.#service = new SigningService(this.#parts);
    this.#enrolments = new Enrolments(this.#parts, identity);
    this.#greetings = new Greetings(this.#parts);
    const clocks = new ClockWatch(node.onEvent);
    this.#clockTimer = setInterval(() => clocks.check(mesh.channels), CLOCK_CHECK_INTERVAL);
  }

  /** The mesh is not started, so that banned peers can be excluded first. */
  static async open(node: NodeParts, options: SeatOptions): Promise<Seat> {
    const crew = await Crew.open(
      node.threads,
      options.head.certificate,
      options.share,
      node.replica,
    );
    try {
      return new Seat(node, crew, options);
    } catch (error) {
      crew.close();
      throw error;
    }
  }

  get issuer(): number {
    return this.#parts.issuer;
  }

  get links(): IssuerStatus['links'] {
    return this.#file.issuers.flatMap(({ replicas = [] }, index) => {
      const issuer = index + 1;
      if (issuer === this.issuer) return [];
      return Array.from({ length: replicas.length + 1 }, (_, k) => {
        const state = this.#parts.links.isUp(issuer, k + 1) ? 'up' : 'down';
        const clockOffset = peerOffset(this.mesh.channel(issuer, k + 1));
        return {
          issuer,
          replica: k + 1,
          state: this.#banned.has(issuer) ? 'banned' : state,
          ...(clockOffset && { clockOffset }),
        } as const;
      });
    });
  }

  /** The other issuers to which no link stands. */
  get unlinked(): number[] {
    const { links } = this;
    const linked = links.filter(({ state }) => state === 'up').map(({ issuer }) => issuer);
    return [...new Set(links.map(({ issuer }) => issuer))].filter((peer) => !linked.includes(peer));
  }

  /** By how many seconds this node's clock is ahead of the others', if it is out. */
  get clockOffset(): number | undefined {
    return ownOffset(this.mesh.channels);
  }

  /** How many issuers can work with this one, itself included: they are linked, and agree on the time. */
  get #available(): number {
    const usable = this.links.filter(({ state, clockOffset }) => state === 'up' && !clockOffset);
    return 1 + new Set(usable.map(({ issuer }) => issuer)).size;
  }

  /** How many issuers an enrolment takes, and how many could take part in one with this node. */
  get enrolment(): { needed: number; available: number } {
    const isBarred = this.#parts.records.audiences.objection !== undefined;
    return { needed: this.#enrolmentQuorum, available: isBarred ? 0 : this.#available };
  }

  get hasQuorum(): boolean {
    return this.#available >= this.#file.threshold && this.clockOffset === undefined;
  }

  /** What the node refuses whoever asks, each with the step that its operator must take. */
  get refusals(): string[] {
    const ofTypes = this.#file.credentials.map(({ type }) => objectionToType(this.#parts, type));
    const all = [this.#parts.records.audiences.objection, ...ofTypes];
    return [...new Set(all.filter((each) => each !== undefined))];
  }

  /** Ends all sessions and links with the operator of this signing key, and allows no more. */
  exclude(operator: string): void {
    const peer = this.#parts.operators.indexOf(operator) + 1;
    if (peer === 0 || peer === this.issuer) return;
    this.#banned.add(peer);
    this.mesh.exclude(peer);
  }

  /** `socket` stands for the wallet's socket, and aborts when that closes. */
  async answer(frame: LiveRequest, socket: AbortSignal): Promise<Uint8Array> {
    try {
      return await this.#route(frame, socket);
    } catch (error) {
      const offset = error instanceof QuorateError && error.code === 'expired' && this.clockOffset;
      if (!offset) throw error;
      const message = `its clock is ${describeOffset(offset)} the other issuers'. Its operator must set it.`;
      throw new QuorateError('expired', message);
    }
  }

  #route(frame: LiveRequest, socket: AbortSignal): Promise<Uint8Array> {
    const { type, request, abandoned } = frame;
    const patience = Math.min(frame.patience, MAX_PATIENCE);
    switch (type) {
      case 'request':
        return this.#service.answer(request, patience, abandoned);
      case 'enrolment':
        return this.#enrolments.answer(request, abandoned);
      case 'offer':
        return this.#greetings.offer(request, patience, socket, abandoned);
      case 'masked':
        return this.#greetings.redeem(request, socket, (rest, greeting) =>
          this.#service.answer(rest, patience, abandoned, greeting),
        );
      case 'certificates':
        throw new QuorateError('internal', 'A signer hands out no certificates.');
    }
  }

  turnAway({ type, request, patience }: RequestFrame): BusyError | undefined {
    return type === 'request' ? this.#service.turnAway(request, patience) : undefined;
  }

  decline({ type, request }: RequestFrame): void {
    if (type === 'request') this.#service.decline(request);
    if (type === 'masked') this.#service.decline(request.subarray(LEASE_BYTES));
  }

  /** Erases the shares and the links. Sessions in progress fail. */
  close(): void {
    const { instance, signer, crew, links, closed } = this.#parts;
    clearInterval(this.#clockTimer);
    links.close();
    this.mesh.close(closed.aborted ? undefined : 'This issuer is renewing its links.');
    this.#greetings.close();
    crew.close();
    for (const handle of [signer, this.#identity]) instance.call('release', handle);
  }
}
