import { type Admission } from '@quorate/sdk/internal/boundary';
import { QuorateError, toHex } from '@quorate/sdk/internal/runtime';

import { BusyError } from '../errors.js';
import type { Charge, Obstacle } from '../store/types.js';
import type { Quota, Quotas } from '../types/options.js';
import type { PolicyRequest } from '../types/policy.js';
import type { SigningContext } from './context.js';

/** In milliseconds. */
const PAUSE_WAIT = 250;

export function chargeFor(
  context: SigningContext,
  admission: Admission,
  {
    account,
    type,
    generation,
    quota,
  }: Partial<Pick<Charge, 'account' | 'type' | 'generation' | 'quota'>>,
): Charge {
  const { issuer, operators, committee } = context;
  const { digest, ticket, expires, kind, key, signers } = admission;
  return {
    nonce: toHex(digest),
    expires: expires * 1000,
    committee,
    // A copy counts as its credential.
    ...(kind === 'copy' ? { kind: 'credential', w3c: true } : { kind }),
    type,
    key,
    signers,
    peers: signers.flatMap((number) => (number === issuer ? [] : (operators[number - 1] ?? []))),
    account,
    generation,
    quota,
    ticket: toHex(ticket),
  };
}

export function quotaFor(
  { credentials, types = {}, messages, evaluations }: Quotas,
  request: PolicyRequest,
): Quota | undefined {
  if (request.kind !== 'credential') return request.kind === 'messages' ? messages : evaluations;
  return Object.hasOwn(types, request.type) ? types[request.type] : credentials;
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
