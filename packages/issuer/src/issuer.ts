import { once, setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';

import type { CommitteeFile } from '@quorate/sdk';
import { expectOptions, fromHex, QuorateError } from '@quorate/sdk/internal/runtime';

import { Conductor, DEFAULT_TIMEOUT, type NewOrder } from './ceremony/conductor.js';
import { checkLifetimes } from './ceremony/lifetimes.js';
import type { CeremonyProgress } from './ceremony/order.js';
import { checkProposal, type IssuerCard, type Proposal } from './ceremony/proposal.js';
import { Refresher } from './ceremony/refresher.js';
import { planResharing, type Changes } from './ceremony/resharing.js';
import { checkOptions } from './check-options.js';
import { issuerModule } from './wasm.js';
import { listen, type Desk, type LiveRequest, type Server } from './front/server.js';
import { Backups } from './member/backups.js';
import { toCard } from './member/card.js';
import { CatchUp } from './member/catch-up.js';
import { answerCertificates } from './member/certificates.js';
import { ancestorsIn } from './member/history.js';
import { checkerOf, type NodeParts } from './member/parts.js';
import { Pruner } from './member/pruner.js';
import { Standing } from './member/standing.js';
import type { IssuerOptions } from './options.js';
import { loadMessageShapes } from './records/messages.js';
import type { IssuerEvent, IssuerStatus } from './status.js';
import { openStore } from './store/open.js';
import { startThreads } from './threads/pool.js';

/** How often the node looks for what other processes have written to its store. */
const TICK = 250;
const REPORT_INTERVAL = 4_000;
const LINK_TIMEOUT = 120_000;
/** Longer timers fire at once. */
const MAX_TIMEOUT = 2 ** 31 - 1;

/** The options of `issuer.refresh`, which every ceremony takes. */
export interface CeremonyOptions {
  /** Milliseconds for the whole ceremony, including the wait for peers: 120,000 unless given. */
  timeout?: number | undefined;
  onProgress?: ((progress: CeremonyProgress) => void) | undefined;
}

/** The options of `issuer.generateKeys`. */
export interface KeyGenerationOptions
  extends
    CeremonyOptions,
    Pick<Proposal, 'threshold' | 'issuers' | 'credentials' | 'selfAsserted'> {
  /** The new types whose `validFor` is meant as seconds, though it looks like a number of days. */
  shortLived?: readonly string[] | undefined;
}

/** The options of `issuer.reshare`. What is left out stays as it is, and all who stay deal. */
export interface ResharingOptions
  extends CeremonyOptions, Changes, Pick<KeyGenerationOptions, 'shortLived'> {
  /** The committee whose keys are passed on: the node's own `file`, unless given. */
  parent?: CommitteeFile | undefined;
}

const KEYGEN_OPTIONS = [
  'threshold',
  'issuers',
  'credentials',
  'selfAsserted',
  'shortLived',
  'timeout',
  'onProgress',
];
const RESHARING_OPTIONS = [...KEYGEN_OPTIONS, 'parent', 'dealers', 'transfers'];

type Runtime = Pick<IssuerStatus, 'threads' | 'backend'>;

/** One node of a committee. */
export class Issuer {
  readonly #options: IssuerOptions;
  readonly #parts: NodeParts;
  readonly #runtime: Runtime;
  readonly #closed = new AbortController();
  readonly #standing: Standing;
  readonly #catchUp: CatchUp;
  readonly #ceremonies: { conductor: Conductor; refresher: Refresher } | undefined;
  readonly #backups: Backups | undefined;
  #server: Server | undefined;
  #upkeep: Promise<void> | undefined;
  #closing: Promise<void> | undefined;
  #storageWorks = true;

  private constructor(
    options: IssuerOptions,
    runtime: Runtime,
    held: Pick<NodeParts, 'instance' | 'store' | 'threads'>,
  ) {
    const { replica = 1, refresh = {} } = options;
    setMaxListeners(0, this.#closed.signal);
    this.#options = options;
    this.#runtime = runtime;
    this.#parts = {
      ...held,
      replica,
      rules: options,
      closed: this.#closed.signal,
      onFailure: (error) => this.#onFailure(error),
      onBan: (verdict) => this.#report(verdict),
      onEvent: (event) => this.#announce(event),
    };
    this.#standing = new Standing(this.#parts).on('changed', () => this.#server?.greetAgain());
    this.#catchUp = new CatchUp(this.#parts, this.#standing);
    if (replica > 1) return;
    const storage = typeof options.storage === 'object' ? { ...options.storage } : undefined;
    const backups = (this.#backups = new Backups(storage, (error) => this.#report(error)));
    const conductor = new Conductor(this.#parts, this.#standing, this.#catchUp, backups);
    const refresher = new Refresher(
      refresh,
      this.#standing,
      conductor,
      backups,
      this.#parts.onEvent,
    );
    this.#ceremonies = { conductor, refresher };
  }

  /** Starts a node. With keys in its storage it serves at once, and otherwise after a ceremony. */
  static async listen(options: IssuerOptions): Promise<Issuer> {
    const { threads: count, server } = checkOptions(options ?? {});
    const instance = await issuerModule.instantiate();
    await loadMessageShapes();
    const runtime = { threads: count, backend: await issuerModule.backend() };
    const store = await openStore(options.storage === 'memory' ? undefined : options.storage);
    const threads = await startThreads(count, instance).catch(async (error: unknown) => {
      await store.close();
      throw error;
    });
    const node = new Issuer({ ...options }, runtime, { instance, store, threads });
    try {
      // The port comes first: if another process has it, this one must not touch links or orders.
      node.#server = await listen(server, node.#desk());
      // A database that was rolled back gets its share from the backup before it takes a seat.
      await node.#backups?.tryWrite();
      await node.#standing.sync();
    } catch (error) {
      await node.close();
      throw error;
    }
    node.#upkeep = node.#keepUp();
    return node;
  }

  /** The card changes with each refresh or resharing. */
  get card(): IssuerCard {
    const { url = this.#server?.url ?? '', replicas } = this.#options;
    return toCard({ url, replicas }, this.#standing.identity);
  }

  /** The committee file of the newest epoch that the node knows. */
  get file(): CommitteeFile | undefined {
    return structuredClone(this.#standing.file);
  }

  /** What the node is doing now, and whether it can issue. */
  status(): IssuerStatus {
    const { state, seat, head } = this.#standing;
    return {
      state: this.#closing ? 'closing' : state,
      ready: !this.#closing && this.#storageWorks && seat?.hasQuorum === true,
      enrolment: seat && typeof this.#options.policy === 'object' ? seat.enrolment : undefined,
      refusals: seat?.refusals ?? [],
      storage: this.#storageWorks ? 'ok' : 'failing',
      backup: this.#backups?.status,
      clockOffset: seat?.clockOffset,
      replica: this.#parts.replica,
      issuer: seat?.issuer,
      epoch: head?.epoch,
      links: seat?.links ?? [],
      sessions: this.#server?.sessions ?? 0,
      connections: this.#server?.connections ?? 0,
      threads: this.#runtime.threads,
      backend: { ...this.#runtime.backend },
    };
  }

  /**
   * Generates the committee's keys with the other issuers, which must make the same call, and sets
   * up a link to each. No node ever holds a whole key.
   *
   * @throws `ceremony-failed`, naming who did not answer or cheated. It may then be called again.
   */
  async generateKeys(options: KeyGenerationOptions): Promise<CommitteeFile> {
    const { timeout, onProgress, shortLived, ...terms } = expectOptions(
      options,
      'options',
      KEYGEN_OPTIONS,
    );
    const { proposal, fingerprint } = await checkProposal(terms);
    checkLifetimes(proposal.credentials, shortLived);
    return this.#conduct({ kind: 'keygen', proposal, fingerprint }, timeout, onProgress);
  }

  /**
   * Passes the keys on to new members, a new threshold, other types or more marks. Every new member
   * and every dealer must make the same call, which is its operator's approval. The public keys
   * stay, and so does the number of an attribute's owner, wherever it stands in `issuers`.
   *
   * @throws as `generateKeys` does. The old shares then stay in use.
   */
  async reshare(options: ResharingOptions): Promise<CommitteeFile> {
    const {
      timeout,
      onProgress,
      shortLived,
      parent = this.file,
      ...changes
    } = expectOptions(options, 'options', RESHARING_OPTIONS);
    if (!parent)
      throw new QuorateError('invalid-argument', 'parent must be the current committee file.');
    const { store, closed } = this.#parts;
    const findAncestors = ancestorsIn(store, { check: checkerOf(this.#parts), closed });
    const { proposal, fingerprint } = await planResharing(parent, changes, findAncestors);
    checkLifetimes(proposal.credentials, shortLived, proposal.parent);
    return this.#conduct({ kind: 'reshare', proposal, fingerprint }, timeout, onProgress);
  }

  /**
   * Replaces every member's shares, so that stolen ones become worthless. One member calls this,
   * and the others join as their `refresh.join` and `storage.backup` allow.
   */
  async refresh(options: CeremonyOptions = {}): Promise<CommitteeFile> {
    const { timeout, onProgress } = expectOptions(options, 'options', ['timeout', 'onProgress']);
    return this.#conduct({ kind: 'refresh' }, timeout, onProgress);
  }

  /**
   * Closes every socket and erases the secrets in memory. Requests in progress get `grace`
   * milliseconds to finish, and none unless given.
   */
  async close(options: { grace?: number | undefined } = {}): Promise<void> {
    const { grace = 0 } = expectOptions(options, 'options', ['grace']);
    return (this.#closing ??= this.#close(grace));
  }

  async #close(grace: number): Promise<void> {
    const { store, threads, replica } = this.#parts;
    if (grace > 0) await this.#server?.drain(grace);
    this.#closed.abort(new QuorateError('closed', 'The issuer is closed.'));
    await Promise.all([
      this.#server?.close(),
      this.#standing.close(),
      this.#upkeep,
      this.#ceremonies?.conductor.idle,
    ]);
    await this.#backups?.close();
    if (this.#upkeep) await store.report(replica, undefined).catch(() => undefined);
    await Promise.all([store.close(), ...threads.map((thread) => thread.close())]);
  }

  async #conduct(
    order: NewOrder,
    timeout: number = DEFAULT_TIMEOUT,
    onProgress: CeremonyOptions['onProgress'],
  ): Promise<CommitteeFile> {
    this.#closed.signal.throwIfAborted();
    if (!(typeof timeout === 'number' && timeout > 0 && timeout <= MAX_TIMEOUT)) {
      throw new QuorateError(
        'invalid-argument',
        `timeout must be from 1 to ${MAX_TIMEOUT} milliseconds.`,
      );
    }
    if (!this.#ceremonies)
      throw new QuorateError('invalid-argument', 'Ceremonies run on replica 1.');
    await this.#ceremonies.conductor.run(order, timeout, onProgress);
    await this.#awaitLinks();
    return this.file as CommitteeFile;
  }

  /** The others already rely on our share, so a link that stays down is no failure of the ceremony. */
  async #awaitLinks(): Promise<void> {
    const { seat } = this.#standing;
    const deadline = performance.now() + LINK_TIMEOUT;
    while (seat && seat === this.#standing.seat && seat.unlinked.length > 0) {
      if (performance.now() > deadline) {
        const issuers = seat.unlinked;
        const message = `No link has come up to issuer ${issuers.join(', ')}. Still trying.`;
        return this.#report(new QuorateError('unreachable', message, { issuers }));
      }
      await once(seat, 'up', { signal: AbortSignal.timeout(TICK) }).catch(() => undefined);
    }
    this.#closed.signal.throwIfAborted();
  }

  #desk(): Desk {
    const standing = this.#standing;
    return {
      greeting: () => {
        const { head, seat } = standing;
        const { replica } = this.#parts;
        return (
          head && {
            issuer: seat?.issuer ?? 0,
            replica,
            epoch: head.epoch,
            committee: fromHex(head.digest),
          }
        );
      },
      answer: (frame, gone) => this.#answer(frame, gone),
      turnAway: (frame) => standing.seat?.turnAway(frame),
      decline: (frame) => standing.seat?.decline(frame),
      peer: (route, socket) => {
        const taker = route === 'peer' ? standing.seat?.mesh : this.#ceremonies?.conductor;
        if (taker) taker.accept(socket);
        else socket.terminate();
      },
      onEvent: this.#parts.onEvent,
    };
  }

  async #answer(frame: LiveRequest, gone: AbortSignal): Promise<Uint8Array> {
    const { seat } = this.#standing;
    try {
      if (frame.type === 'certificates')
        return await answerCertificates(this.#parts.store, frame.request);
      if (!seat) throw new QuorateError('invalid-committee', 'it does not sign in this epoch.');
      return await seat.answer(frame, gone);
    } catch (error) {
      // What a database says of itself is no wallet's business.
      if (error instanceof QuorateError && error.code === 'storage-failed') {
        throw new QuorateError('internal', 'its storage has failed.');
      }
      if (seat === this.#standing.seat) throw error;
      throw new QuorateError('invalid-committee', 'the committee has moved to a new epoch.');
    }
  }

  async #keepUp(): Promise<void> {
    const { store, replica, closed } = this.#parts;
    const pruner = new Pruner(this.#parts, this.#options.auditRetention);
    let [reported, reportedAt] = ['', -Infinity];
    while (!closed.aborted) {
      try {
        await this.#standing.sync();
        this.#backups?.tick(this.#standing.summary);
        await this.#ceremonies?.conductor.tick();
        this.#ceremonies?.refresher.tick();
        this.#catchUp.tick();
        const status = this.status();
        const essence = JSON.stringify({ ...status, sessions: 0, connections: 0 });
        // Only a write shows that a failing store works again.
        if (
          essence !== reported ||
          !this.#storageWorks ||
          performance.now() - reportedAt > REPORT_INTERVAL
        ) {
          await store.report(replica, status);
          [reported, reportedAt] = [essence, performance.now()];
          this.#setStorage(true);
        }
        await pruner.tick(status.ready);
      } catch (error) {
        this.#onFailure(error);
      }
      await sleep(TICK, undefined, { signal: closed }).catch(() => undefined);
    }
  }

  #onFailure(thrown: unknown): void {
    if (this.#closed.signal.aborted) return;
    const error =
      thrown instanceof QuorateError
        ? thrown
        : new QuorateError('internal', 'The issuer failed.', { cause: thrown });
    if (error.code === 'storage-failed' && this.#setStorage(false)) this.#report(error);
    if (error.code === 'internal' || error.code === 'wasm-trap') this.#report(error);
    // No state can be trusted after a trap. Wallets should see a closed port and go elsewhere.
    if (error.code === 'wasm-trap') void this.close();
  }

  /** Gives whether that is news. */
  #setStorage(ok: boolean): boolean {
    if (this.#storageWorks === ok) return false;
    this.#storageWorks = ok;
    this.#announce({ type: 'storage', ok });
    return true;
  }

  #announce(event: IssuerEvent): void {
    try {
      this.#options.onEvent?.(event);
    } catch (cause) {
      this.#report(new QuorateError('internal', 'onEvent threw an error.', { cause }));
    }
  }

  #report(error: QuorateError): void {
    (this.#options.onError ?? console.error)(error);
  }
}
