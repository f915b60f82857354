import type {
  AccountFields,
  Admission,
  CheckedRequest,
  Step,
} from '@quorate/sdk/internal/boundary';
import { QuorateError } from '@quorate/sdk/internal/runtime';

import type { ActiveRequest } from '../server/handler.js';
import type { ThreadSigner } from '../threads/signer-pool.js';
import { release } from '../threads/thread.js';
import { unixTime } from '../time.js';
import type { SigningContext } from './context.js';
import { copyOf } from './copy.js';
import type { Route, SigningExchange } from './exchange.js';
import { SessionSchedule } from './load-shedder.js';

export interface LeasedOffer {
  /** The thread that holds it, which must therefore run the session. */
  worker: ThreadSigner;
  /** Gives its handle, which spends it. It is called only for an authorised request. */
  take(): number;
}

/** Checks the request's proofs, and with an account its certificate of enrolment. */
export type Check = (account?: AccountFields) => Promise<CheckedRequest>;

/** Decides whether one request is signed. Each step throws if it is not. */
export interface Authorisation {
  begin(check: Check, signal: AbortSignal): Promise<void>;
  /** When every signer has begun, and none of them can finish yet. */
  confirm?(signal: AbortSignal): Promise<void>;
  /** Before the reply leaves. */
  finish(): Promise<void>;
  end?: (() => void) | undefined;
}

export interface SessionOptions extends Pick<ActiveRequest, 'request' | 'patience' | 'abandoned'> {
  admission: Admission;
  authorisation: Authorisation;
  offer?: LeasedOffer | undefined;
}

export function routeOf({ digest, signers, replicas }: Admission, self: number): Route {
  const isPeer = (_: number, k: number): boolean => signers[k] !== self;
  return { digest, peers: signers.filter(isPeer), replicas: replicas.filter(isPeer) };
}

/** One request on one thread, within its time: its authorisation and both exchanges. */
export class Session {
  readonly #worker: ThreadSigner;
  readonly #schedule: SessionSchedule | undefined;
  /** Of the state on that thread. */
  #handle = 0;
  #authorised = false;

  constructor(
    private readonly context: SigningContext,
    private readonly exchange: SigningExchange,
    private readonly options: SessionOptions,
  ) {
    const { offer, patience, admission } = options;
    this.#worker = offer?.worker ?? context.pool.leastBusy();
    // Wallets must not be able to crowd out the heads that every verifier depends on.
    if (admission.kind === 'revocation') return;
    const deadline = performance.now() + patience;
    this.#schedule = new SessionSchedule(context.shedder, this.#worker.queue, deadline, !offer);
  }

  async run(): Promise<Uint8Array> {
    const { abandoned, patience, authorisation } = this.options;
    const leave = (): void => this.exchange.fail(abandoned.reason as QuorateError);
    const timer = setTimeout(() => this.exchange.fail(this.#timeoutError()), patience);
    abandoned.addEventListener('abort', leave);
    this.#worker.sessions++;
    try {
      await authorisation.begin((account) => this.#check(account), this.exchange.signal);
      this.#authorised = true;
      const reply = await this.#sign();
      await authorisation.finish();
      return reply;
    } finally {
      clearTimeout(timer);
      abandoned.removeEventListener('abort', leave);
      authorisation.end?.();
      this.#worker.sessions--;
      release(this.#worker.thread, this.#handle);
    }
  }

  #timeoutError(): QuorateError {
    if (this.#schedule?.isWaiting) return this.context.shedder.busy(this.#worker.queue);
    if (!this.#authorised) return new QuorateError('timeout', 'its policy took too long.');
    const issuers = this.exchange.late;
    return new QuorateError('timeout', `no word from issuer ${issuers.join(', ')}.`, { issuers });
  }

  async #check(account: AccountFields | undefined): Promise<CheckedRequest> {
    const [{ thread, signer }, { signal }] = [this.#worker, this.exchange];
    if (this.#handle === 0) await this.#schedule?.next(signal);
    const { request, admission } = this.options;
    this.#handle = (await thread.call('requestAdmit', signer, request, unixTime())).handle;
    signal.throwIfAborted();
    const checked = await thread.call('requestCheck', signer, this.#handle, account, unixTime());
    this.#handle = checked.handle;
    if (admission.kind === 'copy' && checked.credential) {
      const signed = await copyOf(this.context.file, checked.credential);
      this.#handle = await thread.call('requestCopy', signer, this.#handle, ...signed);
    }
    return checked;
  }

  async #sign(): Promise<Uint8Array> {
    const { instance, links, otChecks } = this.context;
    const { admission, authorisation, offer } = this.options;
    const { thread, signer } = this.#worker;
    const { signal, route } = this.exchange;
    const { peers, replicas } = route;
    for (const [k, peer] of peers.entries())
      await links.expect(peer, replicas[k] as number, signal);
    await this.#schedule?.next(signal);
    // All threads share the links' zero shares, so one signer must remember the requests of all.
    instance.call('requestClaim', this.context.signer, admission.handle, unixTime());

    const sendAndReceive = async ({ handle, messages }: Step): Promise<Uint8Array[]> => {
      this.#handle = handle;
      signal.throwIfAborted();
      const received = await this.exchange.sendAndReceive(messages);
      await this.#schedule?.next(signal);
      return received;
    };
    const discard = (step: Step): void => release(thread, step.handle);
    // A thread refuses to start with a peer that it has banned, which reveals that result too.
    const starting = thread.call('sessionStart', signer, this.#handle, offer?.take(), unixTime());
    const first = await sendAndReceive(await otChecks.inOrder(peers, starting, discard));
    await authorisation.confirm?.(signal);
    const opening = thread.call('sessionOpen', signer, this.#handle, first);
    const second = await sendAndReceive(await otChecks.inOrder(peers, opening, discard));
    const finishing = thread.call('sessionFinish', signer, this.#handle, second);
    return otChecks.inOrder(peers, finishing, (reply) => reply.fill(0));
  }
}
