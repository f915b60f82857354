import { QuorateError, toHex } from '@quorate/sdk/internal/runtime';

import { BusyError } from '../front/busy.js';
import type { Quota, Quotas } from '../options.js';
import type { PolicyRequest } from '../policy.js';
import type { Charge, Obstacle } from '../store/types.js';
import type { Admission } from './admission.js';
import type { SigningParts } from './service.js';

/** In milliseconds. */
const PAUSE_WAIT = 250;

export function chargeFor(parts: SigningParts, admission: Admission, view: PolicyRequest): Charge {
  const { issuer, operators, committee, rules } = parts;
  const { digest, ticket, expires, kind, key, signers } = admission;
  const type = view.kind === 'credential' ? view.type : undefined;
  return {
    nonce: toHex(digest),
    expires: expires * 1000,
    committee,
    kind,
    type,
    key,
    signers,
    peers: signers.flatMap((number) => (number === issuer ? [] : (operators[number - 1] ?? []))),
    account: view.account,
    quota: quotaFor(rules.quotas ?? {}, view),
    ticket: toHex(ticket),
  };
}

function quotaFor(
  { credentials, types = {}, messages, evaluations }: Quotas,
  view: PolicyRequest,
): Quota | undefined {
  if (view.kind !== 'credential') return view.kind === 'messages' ? messages : evaluations;
  return Object.hasOwn(types, view.type) ? types[view.type] : credentials;
}

export function throwIfBlocked(obstacle: Obstacle | undefined, operators: readonly string[]): void {
  switch (obstacle?.cause) {
    case undefined:
      return;
    case 'replayed':
      throw new QuorateError('replayed', 'this request has been answered; make a new one.');
    case 'old-epoch':
      throw new QuorateError('invalid-committee', 'the committee has moved to a new epoch.');
    case 'paused':
      throw new BusyError('it is handing its records over to new members.', () => PAUSE_WAIT);
    case 'banned': {
      const issuer = operators.indexOf(obstacle.peer) + 1;
      throw new QuorateError('banned', `issuer ${issuer} is banned.`, { issuer });
    }
    case 'quota': {
      const { until } = obstacle;
      const advice =
        until === undefined ? '' : ` Try again after ${new Date(until).toISOString()}.`;
      throw new QuorateError('refused', `This account has used up its quota.${advice}`);
    }
  }
}
