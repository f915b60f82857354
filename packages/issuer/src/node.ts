import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';

import {
  abortable,
  expectAbortable,
  QuorateError,
  throwIfAborted,
} from '@quorate/sdk/internal/runtime';
import type { Backend } from '@quorate/sdk/node';

import { Ceremonies } from './ceremony/ceremonies.js';
import type { NodeContext } from './context.js';
import { invalid } from './errors.js';
import { AuditPruner } from './member/audit-pruner.js';
import { Backups } from './member/backups.js';
import { CatchUp } from './member/catch-up.js';
import { EpochTracker } from './member/epoch-tracker.js';
import { createHandler } from './member/request-handler.js';
import { Revocations } from './member/revocations.js';
import { checkOptions, type CheckedOptions } from './options.js';
import { RELEASE } from './release.js';
import { Server } from './server/server.js';
import { openStore } from './store/store.js';
import { startThreads, type Thread } from './threads/thread.js';
import { toCard, type IssuerCard } from './types/card.js';
import type { IssuerEvent } from './types/events.js';
import type { IssuerOptions } from './types/options.js';
import type { IssuerStatus } from './types/status.js';
import { issuerModule } from './wasm.js';

/** How often the node looks for what other processes have written to its store. */
const TICK = 250;
const REPORT_INTERVAL = 4_000;

/** Puts the parts of a running issuer together, keeps them up to date, and closes them. */
export class IssuerNode {
  readonly tracker: EpochTracker;
  readonly #context: NodeContext;
  readonly #catchUp: CatchUp;
  readonly #ceremonies: Ceremonies | undefined;
  readonly #backups: Backups | undefined;
  readonly #closed = new AbortController();
  readonly #graceEnded = new AbortController();
  #server: Server | undefined;
  #maintenance: Promise<void> | undefined;
  #closing: Promise<void> | undefined;
  #storageWorks = true;

  private constructor(
    private readonly options: CheckedOptions,
    private readonly backend: Backend,
    resources: Pick<NodeContext, 'instance' | 'store' | 'threads'>,
  ) {
    setMaxListeners(0, this.#closed.signal);
    const node = (this.#context = {
      ...resources,
      firstThread: resources.threads[0] as Thread,
      replica: options.replica,
      rules: options,
      newerAddresses: new Set<string>(),
      closed: this.#closed.signal,
      onFailure: this.#onFailure.bind(this),
      onError: this.#onError.bind(this),
      onEvent: this.#onEvent.bind(this),
    });
    const tracker = (this.tracker = new EpochTracker(node));
    tracker.on('changed', () => this.#server?.greetAgain());
    const catchUp = (this.#catchUp = new CatchUp(node, tracker));
    if (options.replica > 1) return;
    const storage = typeof options.storage === 'object' ? { ...options.storage } : undefined;
    const backups = (this.#backups = new Backups(storage, node.onError));
    this.#ceremonies = new Ceremonies({ node, tracker, catchUp, backups }, options.refresh);
  }

  static async start(given: IssuerOptions): Promise<IssuerNode> {
    const options = checkOptions(given);
    const { signal } = expectAbortable({ signal: options.signal });
    const [instance, backend] = [await issuerModule.instantiate(), await issuerModule.backend()];
    throwIfAborted(signal);
    const opening = openStore(options.storage === 'memory' ? undefined : options.storage);
    const store = await abortable(opening, signal).catch((error: unknown) => {
      // A database that is slow to answer is closed when it does.
      opening.then((late) => late.close()).catch(() => undefined);
      throw error;
    });
    const threads = await startThreads(options.threads, instance).catch(async (error: unknown) => {
      await store.close();
      throw error;
    });
    const node = new IssuerNode(options, backend, { instance, store, threads });
    try {
      await node.#open(signal);
    } catch (error) {
      await node.close();
      throw error;
    }
    return node;
  }

  async #open(signal: AbortSignal | undefined): Promise<void> {
    const ceremonyMesh = () => this.#ceremonies?.runner.attempt?.mesh;
    const handler = createHandler(this.#context, this.tracker, ceremonyMesh);
    // The port comes first: if another process has it, this one must not touch links or orders.
    this.#server = await Server.listen(this.options.server, handler);
    // A database that was rolled back gets its share from the backup before it signs.
    if (this.#backups) await abortable(this.#backups.tryWrite(), signal);
    await this.tracker.sync();
    throwIfAborted(signal);
    this.#maintenance = this.#maintain();
  }

  get card(): IssuerCard {
    const { url = this.#server?.url ?? '', replicas } = this.options;
    return toCard({ url, replicas }, this.tracker.identity);
  }

  get ceremonies(): Ceremonies {
    this.#closed.signal.throwIfAborted();
    if (this.#ceremonies) return this.#ceremonies;
    throw invalid('Ceremonies run on replica 1.');
  }

  get revocations(): Revocations {
    this.#closed.signal.throwIfAborted();
    return new Revocations(this.#context.store, this.tracker);
  }

  status(): IssuerStatus {
    const { state, signer, head } = this.tracker;
    return {
      state: this.#closing ? 'closing' : state,
      ready: !this.#closing && this.#storageWorks && signer?.isReady === true,
      enrolment: signer && typeof this.options.policy === 'object' ? signer.enrolment : undefined,
      refusals: signer?.refusals ?? [],
      revocation: signer?.publisher?.status,
      storage: this.#storageWorks ? 'ok' : 'failing',
      backup: this.#backups?.status,
      clockOffset: signer?.clockOffset,
      replica: this.options.replica,
      issuer: signer?.issuer,
      epoch: head?.epoch,
      links: signer?.links ?? [],
      sessions: this.#server?.sessions ?? 0,
      connections: this.#server?.connections ?? 0,
      threads: this.options.threads,
      backend: { ...this.backend },
      release: RELEASE,
    };
  }

  close(grace = 0): Promise<void> {
    return (this.#closing ??= this.#close(grace));
  }

  /** Ends the grace, whichever call gave that. */
  closeNow(): Promise<void> {
    this.#graceEnded.abort();
    return this.close();
  }

  async #close(grace: number): Promise<void> {
    const { store, threads, replica } = this.#context;
    if (grace > 0) await this.#server?.drain(grace, this.#graceEnded.signal);
    this.#closed.abort(new QuorateError('closed', 'The issuer is closed.'));
    const ceremony = this.#ceremonies?.runner.idle;
    await Promise.all([this.#server?.close(), this.tracker.close(), this.#maintenance, ceremony]);
    await this.#backups?.close();
    if (this.#maintenance) await store.report(replica, undefined).catch(() => undefined);
    await Promise.all([store.close(), ...threads.map((thread) => thread.close())]);
  }

  async #maintain(): Promise<void> {
    const { store, replica, closed } = this.#context;
    const pruner = new AuditPruner(this.#context, this.options.auditRetention);
    let [reported, reportedAt] = ['', -Infinity];
    while (!closed.aborted) {
      try {
        await this.tracker.sync();
        this.#backups?.tick(this.tracker.summary);
        await this.#ceremonies?.runner.tick();
        this.#ceremonies?.scheduler.tick();
        this.#catchUp.tick();
        const status = this.status();
        const withoutCounts = JSON.stringify({ ...status, sessions: 0, connections: 0 });
        // Only a write shows that a failing store works again.
        if (
          withoutCounts !== reported ||
          !this.#storageWorks ||
          performance.now() - reportedAt > REPORT_INTERVAL
        ) {
          await store.report(replica, status);
          [reported, reportedAt] = [withoutCounts, performance.now()];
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
    if (error.code === 'storage-failed' && this.#setStorage(false)) this.#onError(error);
    if (error.code === 'internal' || error.code === 'wasm-trap') this.#onError(error);
    // No state can be trusted after a trap. Wallets should see a closed port and go elsewhere.
    if (error.code === 'wasm-trap') void this.close();
  }

  /** Gives whether that is news. */
  #setStorage(ok: boolean): boolean {
    if (this.#storageWorks === ok) return false;
    this.#storageWorks = ok;
    this.#onEvent({ type: 'storage', ok });
    return true;
  }

  #onEvent(event: IssuerEvent): void {
    try {
      this.options.onEvent?.(event);
    } catch (cause) {
      this.#onError(new QuorateError('internal', 'onEvent threw an error.', { cause }));
    }
  }

  #onError(error: QuorateError): void {
    (this.options.onError ?? console.error)(error);
  }
}
