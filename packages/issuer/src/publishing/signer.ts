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
import { routeOf, Session, type Authorisation } from '../signing/session.js';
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
        const authorisation = this.#authorisation(admission, after);
        const options = {
          request,
          admission,
          authorisation,
          patience: PATIENCE,
          abandoned: closed,
        };
        const session = new Session(this.context, exchange, options);
        return session.run().finally(() => this.#asking.delete(member));
      });
    } finally {
      instance.call('release', admission.handle);
    }
  }

  #authorisation(admission: Admission, after: Promise<unknown> | undefined): Authorisation {
    let subject: RevocationSubject;
    return {
      begin: async (check, signal) => {
        subject = (await check()).revocation as RevocationSubject;
        await this.parts.accounts.expectReady(signal);
        await unlessAborted(signal, async () => {
          await after;
          await this.#expectRight(subject, admission);
        });
      },
      // An order, a withdrawal or a handover may have come meanwhile.
      finish: () => this.#expectRight(subject, admission),
    };
  }

  async #expectRight({ kind, value }: RevocationSubject, admission: Admission): Promise<void> {
    const { store, operators, committee } = this.context;
    const { orders, lists, heads } = this.parts;
    await orders.load();
    const list = await lists.at(kind === 'head' ? value.time : unixTime());
    if (kind === 'head') {
      if (toHex(value.list) !== list.digest) throw refused('its orders give another list.');
    } else {
      const [own] = await store.read((sql) => readApprovals(sql, value.account));
      if (!own || own.hasLapsed || own.generation !== value.generation || own.bar !== value.bar)
        throw refused('its operator has not approved this order.');
      if (list.handles.size + value.generation >= MAX_LISTED_HANDLES)
        throw refused(
          `the list holds ${MAX_LISTED_HANDLES} handles, and takes no more until some expire.`,
        );
    }
    throwIfBlocked(await store.obstacle(chargeFor(this.context, admission, {})), operators);
    // New members have copied the orders, and would miss this one.
    const isNews = kind === 'order' || list.digest !== heads.newest?.digest;
    if (isNews && (await store.read((sql) => isPaused(sql, committee))))
      throwIfBlocked({ cause: 'paused' }, operators);
  }
}
