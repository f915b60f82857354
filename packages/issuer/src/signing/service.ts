import { type Admission } from '@quorate/sdk/internal/boundary';
import { QuorateError, type ErrorCode } from '@quorate/sdk/internal/runtime';

import type { BusyError } from '../errors.js';
import type { ActiveRequest } from '../server/handler.js';
import { unixTime } from '../time.js';
import type { PolicyRequest } from '../types/policy.js';
import { WalletAuthorisation } from './authorisation.js';
import type { SigningContext } from './context.js';
import { routeOf, Session, type LeasedOffer } from './session.js';

type WalletAdmission = Admission & { kind: PolicyRequest['kind'] | 'copy' };

const kindOf = ({ kind }: WalletAdmission): PolicyRequest['kind'] =>
  kind === 'copy' ? 'credential' : kind;

/** Takes each wallet's request from admission to its reply. */
export class SigningService {
  constructor(private readonly context: SigningContext) {}

  /** `request` is the frame's, without the number of a lease. */
  async answer(
    frame: ActiveRequest,
    request: Uint8Array,
    offer?: LeasedOffer,
  ): Promise<Uint8Array> {
    const { instance, issuer, exchanges, onEvent } = this.context;
    const began = performance.now();
    let admission: WalletAdmission | undefined;
    let outcome: 'issued' | ErrorCode = 'issued';
    try {
      frame.abandoned.throwIfAborted();
      admission = this.#admit(request);
      const authorisation = new WalletAuthorisation(this.context, frame, admission);
      const options = { ...frame, request, admission, authorisation, offer };
      return await exchanges.run(routeOf(admission, issuer), (exchange) =>
        new Session(this.context, exchange, options).run(),
      );
    } catch (error) {
      outcome = error instanceof QuorateError ? error.code : 'internal';
      throw error;
    } finally {
      if (admission) instance.call('release', admission.handle);
      onEvent({
        type: 'request',
        kind: admission ? kindOf(admission) : 'unknown',
        outcome,
        milliseconds: performance.now() - began,
      });
    }
  }

  /** Refuses a request that has no room before it costs a session. Under overload most end here. */
  refuseIfBusy(request: Uint8Array, patience: number): BusyError | undefined {
    const { pool, shedder, onEvent } = this.context;
    const { queue } = pool.leastBusy();
    if (shedder.hasRoom(queue, patience)) return undefined;
    const kind = this.withdraw(request) ?? 'unknown';
    onEvent({ type: 'request', kind, outcome: 'busy', milliseconds: 0 });
    return shedder.busy(queue);
  }

  /**
   * Withdraws from a request for which there is no room. The other signers would otherwise keep
   * their places until they time out, and under load soon have none for requests that can succeed.
   */
  withdraw(request: Uint8Array): PolicyRequest['kind'] | undefined {
    const { instance, issuer, exchanges, onFailure } = this.context;
    try {
      const admission = this.#admit(request);
      instance.call('release', admission.handle);
      exchanges.withdraw(routeOf(admission, issuer));
      return kindOf(admission);
    } catch (error) {
      onFailure(error);
      return undefined;
    }
  }

  #admit(request: Uint8Array): WalletAdmission {
    const { instance, signer } = this.context;
    const admission = instance.call('requestAdmit', signer, request, unixTime());
    const { kind, handle } = admission;
    if (kind !== 'revocation') return { ...admission, kind };
    instance.call('release', handle);
    throw new QuorateError('invalid-request', 'only an issuer may ask for an order or a head.');
  }
}
