// Signs an order or a head that a member asks for.

import {
  MAX_LISTED_HANDLES,
  type Admission,
  type RevocationSubject,
} from '@quorate/sdk/internal/boundary';
import { QuorateError, toHex } from '@quorate/sdk/internal/runtime';

import { unlessAborted } from '../abort.js';
import type { Accounts } from '../revocation/accounts.js';
import type { Lists } from '../revocation/lists.js';
import type { Orders } from '../revocation/orders.js';
import { chargeFor, throwIfBlocked } from '../signing/charge.js';
import type { SigningContext } from '../signing/context.js';
import { routeOf, Session, type Authorisation, type Check } from '../signing/session.js';
import { record } from '../store/audit.js';
import { isPaused } from '../store/pause.js';
import { readApprovals } from '../store/revocations.js';
import { unixTime } from '../time.js';
import type { Heads } from './heads.js';

/** In milliseconds. A signer may have to build its list first. */
export const PATIENCE = 10_000;

export interface RevocationParts {
  accounts: Accounts;
  orders: Orders;
  lists: Lists;
  heads: Heads;
}

const refused = (reason: string): QuorateError => new QuorateError('refused', reason);

export class RevocationSigner {
  /** The members that have a request running. */
  readonly #asking = new Set<number>();

  constructor(
    private readonly context: SigningContext,
    private readonly parts: RevocationParts,
  ) {}

  /** `after` settles once the orders that the member sent before this request are stored. */
  async answer(member: number, request: Uint8Array, after?: Promise<unknown>): Promise<Uint8Array> {
    const { instance, signer, exchanges, issuer, closed } = this.context;
    const admission = instance.call('requestAdmit', signer, request, unixTime());
    try {
      if (admission.kind !== 'revocation')
        throw new QuorateError('invalid-request', 'a peer may ask only for an order or a head.');
      return await exchanges.run(routeOf(admission, issuer), async (exchange) => {
        if (this.#asking.has(member))
          throw new QuorateError('busy', 'it has another request of this peer.');
        this.#asking.add(member);
        const authorisation = new MemberAuthorisation(this.context, this.parts, admission, after);
        const options = {
          request,
          admission,
          authorisation,
          patience: PATIENCE,
          abandoned: closed,
        };
        try {
          return await new Session(this.context, exchange, options).run();
        } finally {
          // Or a member that withdraws each request at once could queue up work without end.
          void authorisation.idle.then(() => this.#asking.delete(member));
        }
      });
    } finally {
      instance.call('release', admission.handle);
    }
  }
}

class MemberAuthorisation implements Authorisation {
  /** Resolves when no work for this request is left, even if its session has ended. */
  idle: Promise<unknown> = Promise.resolve();
  /** From `begin` on. */
  #subject!: RevocationSubject;

  constructor(
    private readonly context: SigningContext,
    private readonly parts: RevocationParts,
    private readonly admission: Admission,
    private readonly after: Promise<unknown> | undefined,
  ) {}

  async begin(check: Check, signal: AbortSignal): Promise<void> {
    this.#subject = (await check()).revocation as RevocationSubject;
    await this.parts.accounts.expectReady(signal);
    await unlessAborted(signal, () => {
      const checks = this.#checkList().then(() => this.#checkStore());
      this.idle = checks.catch(() => undefined);
      return checks;
    });
  }

  /** An order, a withdrawal or a handover may have come meanwhile. */
  async finish(): Promise<void> {
    await this.#checkStore();
    const { kind, value } = this.#subject;
    if (kind === 'head') return;
    // The member that asked may keep the order to itself, and then this is its only trace.
    const { account, generation, bar } = value;
    const details = { account, generation, bar, signers: this.admission.signers };
    await this.context.store.write((sql) => record(sql, 'order-signed', details));
  }

  async #checkList(): Promise<void> {
    const [{ orders, lists }, { kind, value }] = [this.parts, this.#subject];
    await this.after;
    await orders.load();
    if (kind === 'head') {
      const { digest } = await lists.at(value.time);
      if (toHex(value.list) !== digest) throw refused('its orders give another list.');
    } else {
      // A few orders ago is near enough, since a list has room for 12,000 more than this.
      const { handles } = lists.latest ?? (await lists.at(unixTime()));
      if (handles.size + value.generation >= MAX_LISTED_HANDLES)
        throw refused(
          `the list holds ${MAX_LISTED_HANDLES} handles, and takes no more until some expire.`,
        );
    }
  }

  async #checkStore(): Promise<void> {
    const [{ store, operators, committee }, { kind, value }] = [this.context, this.#subject];
    if (kind === 'order') {
      const [own] = await store.read((sql) => readApprovals(sql, value.account));
      if (!own || own.hasLapsed || own.generation !== value.generation || own.bar !== value.bar)
        throw refused('its operator has not approved this order.');
    }
    throwIfBlocked(await store.obstacle(chargeFor(this.context, this.admission, {})), operators);
    // New members have copied the orders, and would miss this one.
    const isNews = kind === 'order' || toHex(value.list) !== this.parts.heads.newest?.digest;
    if (isNews && (await store.read((sql) => isPaused(sql, committee))))
      throwIfBlocked({ cause: 'paused' }, operators);
  }
}
