import { validFor } from '@quorate/sdk/internal/protocol';
import { equalBytes, QuorateError, toHex } from '@quorate/sdk/internal/runtime';

import { unlessAborted } from '../abort.js';
import { currentAccount } from '../revocation/accounts.js';
import type { ActiveRequest } from '../server/handler.js';
import { otherGeneration, release, reserve } from '../store/enrolments.js';
import type { Claim, Conflict } from '../store/types.js';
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

type Asked = Omit<Claim, 'until' | 'now'>;

/** Acknowledges one commitment to a holder's secret per account at a time. */
export class Enrolments {
  constructor(private readonly context: SigningContext) {}

  async answer(frame: ActiveRequest): Promise<Uint8Array> {
    const { request, abandoned } = frame;
    const { instance, identity, signer, store, accounts } = this.context;
    const admitted = instance.call('enrolmentAdmit', signer, request, unixTime());
    const { step, account: named, reservation } = admitted;
    // A commit needs no token: the quorum that granted it has checked one.
    const name = step === 'commit' ? named.name : await this.#signIn(frame, named.name);
    const account = await currentAccount(accounts, name, abandoned);
    const { generation, handle = new Uint8Array() } = account;
    const asked = { account: name, generation, commitment: toHex(reservation.commitment) };
    if (step === 'reserve') await this.#reserve(asked, reservation.lapses, abandoned);
    else if (step === 'release') await store.write((sql) => release(sql, asked));
    // Grants from before a reset may be those of a thief whose sign-in has since been ended.
    else if (!equalBytes(named.handle ?? new Uint8Array(), handle)) throw otherGeneration();
    else await this.#commit(asked, reservation.until);
    return instance.call('enrolmentReply', signer, identity, step, reservation, account);
  }

  async #signIn(frame: ActiveRequest, token: string): Promise<string> {
    const { account } = await unlessAborted(frame.abandoned, () =>
      signInFor(this.context, frame, token),
    );
    if (account === undefined) throw new QuorateError('invalid-request', 'it knows no accounts.');
    return account;
  }

  async #reserve(asked: Asked, lapses: number, abandoned: AbortSignal): Promise<void> {
    const { store, records } = this.context;
    records.audiences.expectOwn();
    // A wallet that has gone could not release it.
    abandoned.throwIfAborted();
    const claim = { ...asked, until: lapses * 1000, now: Date.now() };
    const conflict = await store.write((sql) => reserve(sql, claim));
    if (conflict) throw this.#taken(conflict);
  }

  async #commit(asked: Asked, end: number): Promise<void> {
    const { store, file, committee, operators } = this.context;
    const shortest = Math.max(SHORTEST_BINDING, ...file.credentials.map(validFor));
    const until =
      Math.ceil((Math.max(end, unixTime() + shortest) + CLOCK_MARGIN) / DAY) * DAY * 1000;
    const outcome = await store.enrol({ ...asked, until, now: Date.now() }, committee);
    if (typeof outcome === 'number') throw this.#taken({ until: outcome, bound: true });
    throwIfBlocked(outcome, operators);
  }

  #taken({ until, bound }: Conflict): QuorateError {
    const end = new Date(until).toISOString();
    const reset = this.context.accounts ? ', or ask the issuers to reset the account' : '';
    return new QuorateError(
      'refused',
      bound
        ? `This account belongs to another wallet until ${end}. Restore that wallet from its backup${reset}.`
        : `Another wallet is enrolling this account. If it does not finish, try again after ${end}.`,
    );
  }
}
