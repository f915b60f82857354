import { packMessages, readStep } from '@quorate/sdk/internal/protocol';
import { QuorateError, Reader, toHex } from '@quorate/sdk/internal/runtime';

import type { PolicyRequest } from '../policy.js';
import type { Charge } from '../store/types.js';
import type { Hand } from '../threads/crew.js';
import { release } from '../threads/thread.js';
import { readAdmission, type Admission } from './admission.js';
import { chargeFor, throwIfBlocked } from './charge.js';
import { decide, signIn } from './decide.js';
import { COMMITMENT_BYTES } from './enrolments.js';
import type { Exchange } from './exchange.js';
import { expectInScope } from './scope.js';
import type { SigningParts } from './service.js';
import { readView } from './view.js';
import { unixTime, unlessAborted } from './waiting.js';
import type { Turns } from './workload.js';

export interface LentGreeting {
  /** The thread that holds it, which must therefore run the session. */
  hand: Hand;
  /** Gives its handle, which spends it. It is called only for an authorised request. */
  take(): number;
}

/** One request on one thread: the policy, both exchanges and the charge. */
export class Session {
  readonly hand: Hand;
  /** Of the state on that thread. */
  #handle = 0;
  #authorised = false;

  constructor(
    private readonly parts: SigningParts,
    private readonly request: Uint8Array,
    readonly admission: Admission,
    readonly greeting: LentGreeting | undefined,
  ) {
    this.hand = greeting?.hand ?? parts.crew.leastBusy();
  }

  async run(exchange: Exchange, turns: Turns): Promise<Uint8Array> {
    const { store, operators, records } = this.parts;
    const { signal } = exchange;
    let endPending: (() => void) | undefined;
    this.hand.sessions++;
    try {
      const { view, isEnrolled } = await this.#authorise(signal, turns);
      const charge = chargeFor(this.parts, this.admission, view);
      // A refusal that comes before the exchanges costs the account nothing at the other signers.
      throwIfBlocked(await unlessAborted(signal, () => store.obstacle(charge)), operators);
      // Last, since an enrolment binds for months and a refused request must lead to none.
      if (!isEnrolled)
        throw new QuorateError('not-enrolled', 'the account must enrol this wallet.');
      this.#authorised = true;
      endPending = await records.usage.begin(charge);
      const reply = await this.#sign(exchange, turns, () => this.#confirm(charge, signal));
      // The charge comes last, so that a session which fails on the way costs nothing either.
      throwIfBlocked(await store.charge(charge), operators);
      records.usage.announce(charge);
      return reply;
    } finally {
      endPending?.();
      this.hand.sessions--;
      release(this.hand.thread, this.#handle);
    }
  }

  lateness({ late }: Exchange): QuorateError {
    if (!this.#authorised) return new QuorateError('timeout', 'its policy took too long.');
    return new QuorateError('timeout', `no word from issuer ${late.join(', ')}.`, {
      issuers: late,
    });
  }

  async #authorise(
    signal: AbortSignal,
    turns: Turns,
  ): Promise<{ view: PolicyRequest; isEnrolled: boolean }> {
    const { issuer, rules, file, records } = this.parts;
    const { kind, signers, token } = this.admission;
    if (kind === 'messages' && !rules.rawSigning)
      throw new QuorateError('refused', 'it does not sign raw messages.');
    if (kind === 'evaluation' && !rules.evaluation)
      throw new QuorateError('refused', 'it does not evaluate the VRF.');
    records.audiences.expectUnshared(signers);
    const caller = await unlessAborted(signal, () => signIn(rules.policy, token, issuer));
    await turns.next(signal);
    const { account } = caller;
    let isEnrolled = true;
    const checked = await this.#check(account, signal).catch((error: unknown) => {
      if (!(error instanceof QuorateError && error.code === 'not-enrolled')) throw error;
      isEnrolled = false;
      return this.#check(undefined, signal);
    });
    const [commitment, view] = Reader.whole(checked, (reader) => {
      this.#handle = reader.u32();
      const envelope = { kind, issuer, signers: [...signers], token, ...caller };
      const enrolled = reader.optional(() => toHex(reader.array(COMMITMENT_BYTES)));
      return [enrolled, readView(reader, envelope, file)] as const;
    });
    expectInScope(this.parts, view);
    if (isEnrolled && account !== undefined && commitment !== undefined)
      isEnrolled = await records.bindings.isCurrent(account, commitment);
    // The policy may change what it is given, and the charge must not follow.
    const seen = { ...view };
    await unlessAborted(signal, () => decide(rules.policy, view));
    return { view: seen, isEnrolled };
  }

  /** Checks the request's proofs, and with an account its certificate of enrolment. */
  async #check(account: string | undefined, signal: AbortSignal): Promise<Uint8Array> {
    const { thread, signer } = this.hand;
    this.#handle = readAdmission(
      await thread.call('requestAdmit', signer, this.request, unixTime()),
    ).handle;
    signal.throwIfAborted();
    return thread.call('requestCheck', signer, this.#handle, account, unixTime());
  }

  /** Checks what depends on the other members' word. */
  async #confirm(charge: Charge, signal: AbortSignal): Promise<void> {
    const { store, operators, records } = this.parts;
    records.audiences.expectUnshared(charge.signers);
    if (!charge.quota) return;
    await records.usage.count(charge, signal);
    throwIfBlocked(await store.obstacle(charge), operators);
  }

  /** `confirm` runs once every signer has begun, and before any of them can finish. */
  async #sign(exchange: Exchange, turns: Turns, confirm: () => Promise<void>): Promise<Uint8Array> {
    const { instance, links, verdicts } = this.parts;
    const { thread, signer } = this.hand;
    const { peers, replicas, signal } = exchange;
    for (const [k, peer] of peers.entries())
      await links.expect(peer, replicas[k] as number, signal);
    await turns.next(signal);
    // All threads share the links' zero shares, so one signer must remember the requests of all.
    instance.call('requestClaim', this.parts.signer, this.admission.handle, unixTime());

    const swap = async (packed: Uint8Array): Promise<Uint8Array> => {
      const { handle, messages } = readStep(packed);
      this.#handle = handle;
      signal.throwIfAborted();
      const received = await exchange.swap(messages);
      await turns.next(signal);
      return packMessages(received);
    };
    const discard = (step: Uint8Array): void => release(thread, readStep(step).handle);
    // A thread refuses to start with a peer that it has convicted, which tells of that verdict too.
    const starting = thread.call(
      'sessionStart',
      signer,
      this.#handle,
      this.greeting?.take(),
      unixTime(),
    );
    const first = await swap(await verdicts.inOrder(peers, starting, discard));
    await confirm();
    const opening = thread.call('sessionOpen', signer, this.#handle, first);
    const second = await swap(await verdicts.inOrder(peers, opening, discard));
    const finishing = thread.call('sessionFinish', signer, this.#handle, second);
    return verdicts.inOrder(peers, finishing, (reply) => reply.fill(0));
  }
}
