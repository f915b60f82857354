import type { Admission } from '@quorate/sdk/internal/boundary';
import { findDefinition } from '@quorate/sdk/internal/protocol';
import { QuorateError, toHex } from '@quorate/sdk/internal/runtime';

import { unlessAborted } from '../abort.js';
import { hasCode } from '../errors.js';
import { decide } from '../policy/decide.js';
import { refusalOf } from '../policy/scope.js';
import { currentAccount } from '../revocation/accounts.js';
import type { ActiveRequest } from '../server/handler.js';
import type { Charge } from '../store/types.js';
import { chargeFor, quotaFor, throwIfBlocked } from './charge.js';
import type { SigningContext } from './context.js';
import { toPolicyRequest } from './policy-request.js';
import type { Authorisation, Check } from './session.js';
import { signInFor } from './sign-in.js';

/** For a wallet's request: the sign-in, the policy, the enrolment and the charge. */
export class WalletAuthorisation implements Authorisation {
  /** From the end of `begin` on. */
  #charge!: Charge;
  end: (() => void) | undefined;

  constructor(
    private readonly context: SigningContext,
    private readonly frame: ActiveRequest,
    private readonly admission: Admission,
  ) {}

  async begin(check: Check, signal: AbortSignal): Promise<void> {
    const { store, operators, records } = this.context;
    const { charge, isEnrolled } = await this.#decide(check, signal);
    // A refusal that comes before the exchanges costs the account nothing at the other signers.
    throwIfBlocked(await unlessAborted(signal, () => store.obstacle(charge)), operators);
    // Last, since an enrolment binds for months and a refused request must lead to none.
    if (!isEnrolled) throw new QuorateError('not-enrolled', 'the account must enrol this wallet.');
    this.#charge = charge;
    this.end = await records.usage.begin(charge);
  }

  /** Checks what depends on the other members' word. */
  async confirm(signal: AbortSignal): Promise<void> {
    const [{ store, operators, records }, charge] = [this.context, this.#charge];
    records.audiences.expectUnshared(charge.signers);
    if (!charge.quota) return;
    await records.usage.count(charge, signal);
    throwIfBlocked(await store.obstacle(charge), operators);
  }

  /** The charge comes last, so that a session which fails on the way costs nothing either. */
  async finish(): Promise<void> {
    const { store, operators, records } = this.context;
    throwIfBlocked(await store.charge(this.#charge), operators);
    records.usage.announce(this.#charge);
  }

  async #decide(
    check: Check,
    signal: AbortSignal,
  ): Promise<{ charge: Charge; isEnrolled: boolean }> {
    const { issuer, rules, file, records, accounts } = this.context;
    const { kind, signers, token } = this.admission;
    if (kind === 'messages' && !rules.rawSigning)
      throw new QuorateError('refused', 'it does not sign raw messages.');
    if (kind === 'evaluation' && !rules.evaluation)
      throw new QuorateError('refused', 'it does not evaluate the VRF.');
    records.audiences.expectUnshared(signers);
    const caller = await unlessAborted(signal, () => signInFor(this.context, this.frame, token));
    const account =
      caller.account === undefined
        ? undefined
        : await currentAccount(
            kind === 'credential' || kind === 'copy' ? accounts : undefined,
            caller.account,
            signal,
          );
    let isEnrolled = true;
    const checked = await check(account).catch((error: unknown) => {
      if (!hasCode(error, 'not-enrolled')) throw error;
      isEnrolled = false;
      return check();
    });
    const request = toPolicyRequest(
      checked,
      { issuer, signers: [...signers], token, ...caller },
      file,
    );
    const refusal = refusalOf(this.context, request);
    if (refusal) throw new QuorateError('refused', refusal);
    const commitment = checked.credential?.enrolled;
    if (isEnrolled && account && commitment)
      isEnrolled = await records.bindings.isCurrent(
        account.name,
        account.generation,
        toHex(commitment),
      );

    // The policy may change what it is given, and the charge must not follow.
    const type = request.kind === 'credential' ? request.type : undefined;
    const isRevocable = type !== undefined && findDefinition(file.credentials, type)?.revocable;
    const charge = chargeFor(this.context, this.admission, {
      account: caller.account,
      type,
      generation: isRevocable ? account?.generation : undefined,
      quota: quotaFor(rules.quotas ?? {}, request),
    });
    await unlessAborted(signal, () => decide(rules.policy, request));
    return { charge, isEnrolled };
  }
}
