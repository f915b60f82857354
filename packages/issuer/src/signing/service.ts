import { type Admission } from '@quorate/sdk/internal/boundary';
import { QuorateError, type ErrorCode } from '@quorate/sdk/internal/runtime';

import type { BusyError } from '../errors.js';
import type { ActiveRequest } from '../server/handler.js';
import { unixTime } from '../time.js';
import type { SigningContext } from './context.js';
import type { Route } from './exchange.js';
import { Session, type LeasedOffer } from './session.js';

/** Takes each request from admission to its reply. */
export class SigningService {
  constructor(private readonly context: SigningContext) {}

  /** `request` is the frame's, without the number of a lease. */
  async answer(
    frame: ActiveRequest,
    request: Uint8Array,
    offer?: LeasedOffer,
  ): Promise<Uint8Array> {
    const { instance, signer, exchanges, onEvent } = this.context;
    const began = performance.now();
    let admission: Admission | undefined;
    let outcome: 'issued' | ErrorCode = 'issued';
    try {
      frame.abandoned.throwIfAborted();
      const admitted = (admission = instance.call('requestAdmit', signer, request, unixTime()));
      return await exchanges.run(this.#routeOf(admitted), (exchange) =>
        new Session(this.context, exchange, frame, request, admitted, offer).run(),
      );
    } catch (error) {
      outcome = error instanceof QuorateError ? error.code : 'internal';
      throw error;
    } finally {
      if (admission) instance.call('release', admission.handle);
      onEvent({
        type: 'request',
        kind: admission?.kind ?? 'unknown',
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
  withdraw(request: Uint8Array): Admission['kind'] | undefined {
    const { instance, signer, exchanges, onFailure } = this.context;
    try {
      const admission = instance.call('requestAdmit', signer, request, unixTime());
      instance.call('release', admission.handle);
      exchanges.withdraw(this.#routeOf(admission));
      return admission.kind;
    } catch (error) {
      onFailure(error);
      return undefined;
    }
  }

  #routeOf({ digest, signers, replicas }: Admission): Route {
    const isPeer = (_: number, k: number): boolean => signers[k] !== this.context.issuer;
    return { digest, peers: signers.filter(isPeer), replicas: replicas.filter(isPeer) };
  }
}
