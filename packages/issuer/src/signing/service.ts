import type { CommitteeFile } from '@quorate/sdk';
import { QuorateError, type ErrorCode } from '@quorate/sdk/internal/runtime';

import type { BusyError } from '../front/busy.js';
import type { NodeParts } from '../member/parts.js';
import type { Records } from '../records/records.js';
import type { Crew } from '../threads/crew.js';
import { readAdmission, type Admission } from './admission.js';
import type { Exchanges } from './exchange.js';
import type { Links } from './links.js';
import { Session, type LentGreeting } from './session.js';
import type { Verdicts } from './verdicts.js';
import { unixTime } from './waiting.js';
import { Turns, type Workload } from './workload.js';

export interface SigningParts extends NodeParts {
  /** The handle of the signer in `instance`. It admits requests and has no links. */
  signer: number;
  crew: Crew;
  links: Links;
  verdicts: Verdicts;
  exchanges: Exchanges;
  workload: Workload;
  issuer: number;
  /** Each issuer's signing key. */
  operators: readonly string[];
  /** The digest of the certificate. */
  committee: string;
  file: CommitteeFile;
  records: Records;
}

/** Takes each request from admission to its reply, within its time. */
export class SigningService {
  constructor(private readonly parts: SigningParts) {}

  /** `patience` is in milliseconds. `gone` aborts when the wallet no longer wants the reply. */
  async answer(
    request: Uint8Array,
    patience: number,
    gone: AbortSignal,
    greeting?: LentGreeting,
  ): Promise<Uint8Array> {
    const { instance, signer, onFailure, onEvent } = this.parts;
    const began = performance.now();
    let admission: Admission | undefined;
    let outcome: 'issued' | ErrorCode = 'issued';
    try {
      gone.throwIfAborted();
      admission = readAdmission(instance.call('requestAdmit', signer, request, unixTime()));
      return await this.#run(new Session(this.parts, request, admission, greeting), patience, gone);
    } catch (error) {
      outcome = error instanceof QuorateError ? error.code : 'internal';
      onFailure(error);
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
  turnAway(request: Uint8Array, patience: number): BusyError | undefined {
    const { crew, workload, onEvent } = this.parts;
    const { queue } = crew.leastBusy();
    if (workload.hasRoom(queue, patience)) return undefined;
    const kind = this.decline(request) ?? 'unknown';
    onEvent({ type: 'request', kind, outcome: 'busy', milliseconds: 0 });
    return workload.busy(queue);
  }

  /**
   * Withdraws from a request for which there is no room. The other signers would otherwise keep
   * their places until they time out, and under load soon have none for requests that can succeed.
   */
  decline(request: Uint8Array): Admission['kind'] | undefined {
    const { instance, signer, exchanges, onFailure } = this.parts;
    try {
      const admission = readAdmission(instance.call('requestAdmit', signer, request, unixTime()));
      instance.call('release', admission.handle);
      exchanges.decline(...this.#routeOf(admission));
      return admission.kind;
    } catch (error) {
      onFailure(error);
      return undefined;
    }
  }

  #routeOf({ digest, signers, replicas }: Admission): Parameters<Exchanges['decline']> {
    const isPeer = (_: number, k: number): boolean => signers[k] !== this.parts.issuer;
    return [digest, signers.filter(isPeer), replicas.filter(isPeer)];
  }

  async #run(session: Session, patience: number, gone: AbortSignal): Promise<Uint8Array> {
    return this.parts.exchanges.run(...this.#routeOf(session.admission), async (exchange) => {
      const { workload } = this.parts;
      const { queue } = session.hand;
      const turns = new Turns(workload, queue, performance.now() + patience, !session.greeting);
      const leave = (): void => exchange.fail(gone.reason as QuorateError);
      const expire = (): void =>
        exchange.fail(turns.isWaiting ? workload.busy(queue) : session.lateness(exchange));
      const timer = setTimeout(expire, patience);
      gone.addEventListener('abort', leave);
      try {
        return await session.run(exchange, turns);
      } finally {
        clearTimeout(timer);
        gone.removeEventListener('abort', leave);
      }
    });
  }
}
