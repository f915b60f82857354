import { type Admission, type CheckedRequest, type Step } from '@quorate/sdk/internal/boundary';
import { QuorateError, toHex } from '@quorate/sdk/internal/runtime';

import { unlessAborted } from '../abort.js';
import { hasCode } from '../errors.js';
import { decide } from '../policy/decide.js';
import { refusalOf } from '../policy/scope.js';
import type { ActiveRequest } from '../server/handler.js';
import type { Charge } from '../store/types.js';
import type { ThreadSigner } from '../threads/signer-pool.js';
import { release } from '../threads/thread.js';
import { unixTime } from '../time.js';
import type { PolicyRequest } from '../types/policy.js';
import { chargeFor, throwIfBlocked } from './charge.js';
import type { SigningContext } from './context.js';
import type { SigningExchange } from './exchange.js';
import { SessionSchedule } from './load-shedder.js';
import { toPolicyRequest } from './policy-request.js';
import { signInFor } from './sign-in.js';

export interface LeasedOffer {
  /** The thread that holds it, which must therefore run the session. */
  worker: ThreadSigner;
  /** Gives its handle, which spends it. It is called only for an authorised request. */
  take(): number;
}

/** One request on one thread, within its time: the policy, both exchanges and the charge. */
export class Session {
  readonly #worker: ThreadSigner;
  readonly #schedule: SessionSchedule;
  /** Of the state on that thread. */
  #handle = 0;
  #authorised = false;

  constructor(
    private readonly context: SigningContext,
    private readonly exchange: SigningExchange,
    private readonly frame: ActiveRequest,
    private readonly request: Uint8Array,
    private readonly admission: Admission,
    private readonly offer: LeasedOffer | undefined,
  ) {
    this.#worker = offer?.worker ?? context.pool.leastBusy();
    const deadline = performance.now() + frame.patience;
    this.#schedule = new SessionSchedule(context.shedder, this.#worker.queue, deadline, !offer);
  }

  async run(): Promise<Uint8Array> {
    const { abandoned, patience } = this.frame;
    const { store, operators, records } = this.context;
    const { signal } = this.exchange;
    const leave = (): void => this.exchange.fail(abandoned.reason as QuorateError);
    const timer = setTimeout(() => this.exchange.fail(this.#timeoutError()), patience);
    abandoned.addEventListener('abort', leave);
    let endPending: (() => void) | undefined;
    this.#worker.sessions++;
    try {
      const { policyRequest, isEnrolled } = await this.#authorise();
      const charge = chargeFor(this.context, this.admission, policyRequest);
      // A refusal that comes before the exchanges costs the account nothing at the other signers.
      throwIfBlocked(await unlessAborted(signal, () => store.obstacle(charge)), operators);
      // Last, since an enrolment binds for months and a refused request must lead to none.
      if (!isEnrolled)
        throw new QuorateError('not-enrolled', 'the account must enrol this wallet.');
      this.#authorised = true;
      endPending = await records.usage.begin(charge);
      const reply = await this.#sign(charge);
      // The charge comes last, so that a session which fails on the way costs nothing either.
      throwIfBlocked(await store.charge(charge), operators);
      records.usage.announce(charge);
      return reply;
    } finally {
      clearTimeout(timer);
      abandoned.removeEventListener('abort', leave);
      endPending?.();
      this.#worker.sessions--;
      release(this.#worker.thread, this.#handle);
    }
  }

  #timeoutError(): QuorateError {
    if (this.#schedule.isWaiting) return this.context.shedder.busy(this.#worker.queue);
    if (!this.#authorised) return new QuorateError('timeout', 'its policy took too long.');
    const issuers = this.exchange.late;
    return new QuorateError('timeout', `no word from issuer ${issuers.join(', ')}.`, { issuers });
  }

  async #authorise(): Promise<{ policyRequest: PolicyRequest; isEnrolled: boolean }> {
    const { signal } = this.exchange;
    const { issuer, rules, file, records } = this.context;
    const { kind, signers, token } = this.admission;
    if (kind === 'messages' && !rules.rawSigning)
      throw new QuorateError('refused', 'it does not sign raw messages.');
    if (kind === 'evaluation' && !rules.evaluation)
      throw new QuorateError('refused', 'it does not evaluate the VRF.');
    records.audiences.expectUnshared(signers);
    const caller = await unlessAborted(signal, () => signInFor(this.context, this.frame, token));
    await this.#schedule.next(signal);
    const { account } = caller;
    let isEnrolled = true;
    const checked = await this.#check(account).catch((error: unknown) => {
      if (!hasCode(error, 'not-enrolled')) throw error;
      isEnrolled = false;
      return this.#check(undefined);
    });
    this.#handle = checked.handle;
    const envelope = { issuer, signers: [...signers], token, ...caller };
    const policyRequest = toPolicyRequest(checked, envelope, file);
    const commitment = checked.credential?.enrolled;
    const refusal = refusalOf(this.context, policyRequest);
    if (refusal) throw new QuorateError('refused', refusal);
    if (isEnrolled && account !== undefined && commitment !== undefined)
      isEnrolled = await records.bindings.isCurrent(account, toHex(commitment));
    // The policy may change what it is given, and the charge must not follow.
    const seen = { ...policyRequest };
    await unlessAborted(signal, () => decide(rules.policy, policyRequest));
    return { policyRequest: seen, isEnrolled };
  }

  /** Checks the request's proofs, and with an account its certificate of enrolment. */
  async #check(account: string | undefined): Promise<CheckedRequest> {
    const { thread, signer } = this.#worker;
    this.#handle = (await thread.call('requestAdmit', signer, this.request, unixTime())).handle;
    this.exchange.signal.throwIfAborted();
    return thread.call('requestCheck', signer, this.#handle, account, unixTime());
  }

  /** Checks what depends on the other members' word. */
  async #confirm(charge: Charge): Promise<void> {
    const { store, operators, records } = this.context;
    records.audiences.expectUnshared(charge.signers);
    if (!charge.quota) return;
    await records.usage.count(charge, this.exchange.signal);
    throwIfBlocked(await store.obstacle(charge), operators);
  }

  async #sign(charge: Charge): Promise<Uint8Array> {
    const { instance, links, otChecks } = this.context;
    const { thread, signer } = this.#worker;
    const { signal, route } = this.exchange;
    const { peers, replicas } = route;
    for (const [k, peer] of peers.entries())
      await links.expect(peer, replicas[k] as number, signal);
    await this.#schedule.next(signal);
    // All threads share the links' zero shares, so one signer must remember the requests of all.
    instance.call('requestClaim', this.context.signer, this.admission.handle, unixTime());

    const sendAndReceive = async ({ handle, messages }: Step): Promise<Uint8Array[]> => {
      this.#handle = handle;
      signal.throwIfAborted();
      const received = await this.exchange.sendAndReceive(messages);
      await this.#schedule.next(signal);
      return received;
    };
    const discard = (step: Step): void => release(thread, step.handle);
    // A thread refuses to start with a peer that it has banned, which reveals that result too.
    const starting = thread.call(
      'sessionStart',
      signer,
      this.#handle,
      this.offer?.take(),
      unixTime(),
    );
    const first = await sendAndReceive(await otChecks.inOrder(peers, starting, discard));
    // Every signer has begun by now, and none of them can finish yet.
    await this.#confirm(charge);
    const opening = thread.call('sessionOpen', signer, this.#handle, first);
    const second = await sendAndReceive(await otChecks.inOrder(peers, opening, discard));
    const finishing = thread.call('sessionFinish', signer, this.#handle, second);
    return otChecks.inOrder(peers, finishing, (reply) => reply.fill(0));
  }
}
