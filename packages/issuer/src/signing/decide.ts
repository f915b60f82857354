import { QuorateError } from '@quorate/sdk/internal';

import type { Policy, PolicyRequest } from '../policy.js';

/** Gives the account that the policy allows the request for, or throws its refusal. */
export async function decide(policy: Policy | undefined, request: PolicyRequest): Promise<string> {
  let decision: unknown;
  try {
    decision = policy ? await policy(request) : true;
  } catch (cause) {
    throw new QuorateError('internal', 'its policy failed.', { cause });
  }
  const fields = typeof decision === 'boolean' ? { allow: decision } : decision;
  const { allow, account = '', reason } = (fields ?? {}) as Record<string, unknown>;
  if (allow === true && typeof account === 'string') return account;
  if (allow === false) {
    throw new QuorateError('refused', typeof reason === 'string' ? reason : 'its policy said no.');
  }
  throw new QuorateError('internal', 'its policy gave no decision.');
}
