import { validFor } from '@quorate/sdk/internal/protocol';
import { QuorateError, toHex } from '@quorate/sdk/internal/runtime';

import { unlessAborted } from '../abort.js';
import type { ActiveRequest } from '../server/handler.js';
import { release, reserve } from '../store/enrolments.js';
import type { Conflict } from '../store/types.js';
import { unixTime } from '../time.js';
import { throwIfBlocked } from './charge.js';
import type { SigningContext } from './context.js';
import { signInFor } from './sign-in.js';

/** Bindings end at midnight, so that enrolling again and again writes nothing new. */
const DAY = 24 * 3600;
/** Covers a credential that is a little past its enrolment by the clocks of others. */
const CLOCK_MARGIN = 600;

/** The wallet picks its enrolment's end, so without a floor it could change secrets at will. */
const SHORTEST_BINDING = 30 * DAY;

/** Acknowledges one commitment to a holder's secret per account at a time. */
export class Enrolments {
  constructor(private readonly context: SigningContext) {}

  async answer(frame: ActiveRequest): Promise<Uint8Array> {
    const { request, abandoned } = frame;
    const { instance, identity, signer, store } = this.context;
    const { step, text, reservation } = instance.call(
      'enrolmentAdmit',
      signer,
      request,
      unixTime(),
    );
    const { until, lapses } = reservation;
    const commitment = toHex(reservation.commitment);
    // A commit needs no token: the quorum that granted it has checked one.
    const account = step === 'commit' ? text : await this.#signIn(frame, text);
    if (step === 'reserve') await this.#reserve(account, commitment, lapses, abandoned);
    else if (step === 'commit') await this.#commit(account, commitment, until);
    else await store.write((sql) => release(sql, account, commitment));
    return instance.call('enrolmentReply', signer, identity, step, reservation, account);
  }

  async #signIn(frame: ActiveRequest, token: string): Promise<string> {
    const { account } = await unlessAborted(frame.abandoned, () =>
      signInFor(this.context, frame, token),
    );
    if (account === undefined) throw new QuorateError('invalid-request', 'it knows no accounts.');
    return account;
  }

  async #reserve(
    account: string,
    commitment: string,
    lapses: number,
    abandoned: AbortSignal,
  ): Promise<void> {
    const { store, records } = this.context;
    records.audiences.expectOwn();
    // A wallet that has gone could not release it.
    abandoned.throwIfAborted();
    const claim = { account, commitment, until: lapses * 1000, now: Date.now() };
    const conflict = await store.write((sql) => reserve(sql, claim));
    if (conflict) throw taken(conflict);
  }

  async #commit(account: string, commitment: string, asked: number): Promise<void> {
    const { store, file, committee, operators } = this.context;
    const shortest = Math.max(SHORTEST_BINDING, ...file.credentials.map(validFor));
    const until =
      Math.ceil((Math.max(asked, unixTime() + shortest) + CLOCK_MARGIN) / DAY) * DAY * 1000;
    const outcome = await store.enrol({ account, commitment, until, now: Date.now() }, committee);
    if (typeof outcome === 'number') throw taken({ until: outcome, bound: true });
    throwIfBlocked(outcome, operators);
  }
}

function taken({ until, bound }: Conflict): QuorateError {
  const end = new Date(until).toISOString();
  return new QuorateError(
    'refused',
    bound
      ? `This account belongs to another wallet until ${end}. Restore that wallet from its backup.`
      : `Another wallet is enrolling this account. If it does not finish, try again after ${end}.`,
  );
}
