import { EventEmitter } from 'node:events';

import type { CommitteeFile } from '@quorate/sdk';
import { hasRevocable, type Epoch } from '@quorate/sdk/internal/protocol';
import { fromHex, type QuorateError } from '@quorate/sdk/internal/runtime';

import type { NodeContext } from '../context.js';
import { Mesh } from '../mesh/mesh.js';
import { refusalOfType } from '../policy/scope.js';
import { Publisher } from '../publishing/publisher.js';
import { shareRecords } from '../records/records.js';
import { Accounts, BEHIND } from '../revocation/accounts.js';
import type { SigningContext } from '../signing/context.js';
import { Enrolments } from '../signing/enrolments.js';
import { ExchangeRouter } from '../signing/exchange.js';
import { Links } from '../signing/links.js';
import { LoadShedder } from '../signing/load-shedder.js';
import { MaskOffers } from '../signing/mask-offers.js';
import { OtChecks } from '../signing/ot-checks.js';
import { SigningService } from '../signing/service.js';
import { SignerPool } from '../threads/signer-pool.js';
import { signingKey } from '../types/card.js';
import type { IssuerStatus } from '../types/status.js';
import { ClockWatch, ownOffset, peerOffset } from './clocks.js';

const CLOCK_CHECK_INTERVAL = 1_000;

interface EpochSignerOptions {
  head: Epoch;
  file: CommitteeFile;
  /** This node's number in the file. */
  issuer: number;
  seed: Uint8Array;
  share: Uint8Array;
  /** Bans the operator with this signing key. */
  ban(peer: string, failure: QuorateError): Promise<void>;
}

/** All that a node holds as a signer of one epoch. Nothing of it passes to the next. */
export class EpochSigner extends EventEmitter<{ up: [] }> {
  readonly mesh: Mesh;
  readonly service: SigningService;
  readonly enrolments: Enrolments;
  readonly offers: MaskOffers;
  /** If any type is revocable. */
  readonly publisher: Publisher | undefined;
  readonly #context: SigningContext;
  readonly #banned = new Set<number>();
  readonly #clockTimer: NodeJS.Timeout;

  private constructor(node: NodeContext, pool: SignerPool, options: EpochSignerOptions) {
    super();
    const { instance, replica } = node;
    const { head, file, issuer, seed, share } = options;
    const operators = file.issuers.map(({ identity }) => signingKey(identity));
    const roster = file.issuers.map((card) => ({ ...card, identity: fromHex(card.identity) }));
    const identity = instance.call('identityOpen', seed, share);
    const mesh = new Mesh({ instance, identity, roster, self: issuer, replica });
    const otChecks = new OtChecks((peer, failure) =>
      options.ban(operators[peer - 1] as string, failure),
    );
    const links = new Links(pool, otChecks, mesh, node.onFailure);
    const signer = instance.call('signerOpen', head.certificate, share, replica);
    const quorum = instance.call('enrolmentQuorum', file.threshold, file.issuers.length);
    const membership = { issuer, size: file.issuers.length, threshold: file.threshold, quorum };
    const records = shareRecords(node, file, membership, mesh);
    const accounts = hasRevocable(file) ? new Accounts(node, signer, mesh) : undefined;
    links.on('change', (channel, up, reason) => {
      const { peer, replica } = channel;
      node.onEvent({ type: 'link', issuer: peer, replica, up, ...(reason && { reason }) });
      if (!up) return;
      records.onLinkUp(channel);
      this.publisher?.wake();
      this.emit('up');
    });
    mesh.on('newer', (report) => node.onEvent({ type: 'unsupported-version', ...report }));
    this.#context = {
      ...node,
      ...membership,
      identity,
      signer,
      pool,
      otChecks,
      links,
      exchanges: new ExchangeRouter(mesh),
      shedder: new LoadShedder(node.threads.length, node.store),
      operators,
      committee: head.digest,
      file,
      records,
      accounts,
    };
    this.mesh = mesh;
    this.service = new SigningService(this.#context);
    this.enrolments = new Enrolments(this.#context);
    this.offers = new MaskOffers(this.#context);
    this.publisher = accounts && new Publisher(this.#context, accounts, mesh);
    const clocks = new ClockWatch(node.onEvent);
    this.#clockTimer = setInterval(() => clocks.check(mesh.channels), CLOCK_CHECK_INTERVAL);
  }

  /** The mesh is not started, so that banned peers can be excluded first. */
  static async open(node: NodeContext, options: EpochSignerOptions): Promise<EpochSigner> {
    const { head, share } = options;
    const pool = await SignerPool.open(node.threads, head.certificate, share, node.replica);
    try {
      return new EpochSigner(node, pool, options);
    } catch (error) {
      pool.close();
      throw error;
    }
  }

  get issuer(): number {
    return this.#context.issuer;
  }

  get links(): IssuerStatus['links'] {
    const { file, links, newerAddresses } = this.#context;
    return file.issuers.flatMap(({ url, replicas = [] }, index) => {
      const issuer = index + 1;
      if (issuer === this.issuer) return [];
      return [url, ...replicas].map((address, k) => {
        const replica = k + 1;
        const { release, isNewer } = this.mesh.versionOf(issuer, replica);
        const down = isNewer || newerAddresses.has(address) ? 'unsupported-version' : 'down';
        const state = this.#banned.has(issuer)
          ? 'banned'
          : links.isUp(issuer, replica)
            ? 'up'
            : down;
        const clockOffset = peerOffset(this.mesh.channel(issuer, replica));
        return { issuer, replica, state, release, ...(clockOffset && { clockOffset }) } as const;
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
    const { records, accounts, quorum } = this.#context;
    const refuses = records.audiences.refusal !== undefined || accounts?.isBehind;
    return { needed: quorum, available: refuses ? 0 : this.#available };
  }

  get isReady(): boolean {
    const { threshold, accounts } = this.#context;
    return this.#available >= threshold && this.clockOffset === undefined && !accounts?.isBehind;
  }

  /** What the node refuses whoever asks, each with the step that its operator must take. */
  get refusals(): string[] {
    const ofTypes = this.#context.file.credentials.map(({ type }) =>
      refusalOfType(this.#context, type),
    );
    const { records, accounts } = this.#context;
    const all = [records.audiences.refusal, accounts?.isBehind ? BEHIND : undefined, ...ofTypes];
    return [...new Set(all.filter((each) => each !== undefined))];
  }

  /** Ends all sessions and links with the operator of this signing key, and allows no more. */
  exclude(operator: string): void {
    const peer = this.#context.operators.indexOf(operator) + 1;
    if (peer === 0 || peer === this.issuer) return;
    this.#banned.add(peer);
    this.mesh.exclude(peer);
  }

  /** Erases the shares and the links. Sessions in progress fail. */
  close(): void {
    const { instance, identity, signer, pool, links, closed, accounts } = this.#context;
    clearInterval(this.#clockTimer);
    links.close();
    this.mesh.close(closed.aborted ? undefined : 'This issuer is renewing its links.');
    this.offers.close();
    this.publisher?.close();
    accounts?.close();
    pool.close();
    for (const handle of [signer, identity]) instance.call('release', handle);
  }
}
