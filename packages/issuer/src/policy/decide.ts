// Calls the operator's policy. Anything but a clear yes keeps the issuer from signing.

import { endOfDay, validityLimit } from '@quorate/sdk/internal/protocol';
import { QuorateError } from '@quorate/sdk/internal/runtime';

import { invalid } from '../errors.js';
import type { Policy, PolicyRequest, Refusal, SignInAttempt } from '../types/policy.js';

export const MAX_ACCOUNT_LENGTH = 1024;

export type Caller = Pick<PolicyRequest, 'account' | 'claims'>;

export function expectPolicy(policy: unknown): void {
  if (policy === 'open' || typeof policy === 'function') return;
  if (policy === undefined) {
    throw invalid(
      "policy is missing. Give one that checks each request, or 'open' to sign anything for anyone.",
    );
  }
  const { signIn, decide, selfAsserted } = (policy ?? {}) as Record<string, unknown>;
  if (typeof signIn !== 'function')
    throw invalid("policy must be a function, an object with signIn and decide, or 'open'.");
  if (typeof decide !== 'function') {
    throw invalid(
      'policy has signIn but no function named decide, so it would sign any values for whoever signs in. Add a decide that checks them, or `decide: () => true` to accept them all.',
    );
  }
  if (selfAsserted !== undefined && typeof selfAsserted !== 'function')
    throw invalid("policy.selfAsserted must be a function from a type to attributes' names.");
}

/** Who the token is of, where the policy knows accounts. */
export async function signIn(
  policy: Policy,
  { token, ...others }: Omit<SignInAttempt, 'token'> & { token: string | undefined },
): Promise<Caller> {
  if (typeof policy !== 'object') return { account: undefined, claims: {} };
  if (!token) throw new QuorateError('refused', 'Sign in first, and pass the token.');
  const { account, claims = {} } = await consult(() => policy.signIn({ token, ...others }));
  if (isAccount(account)) return { account, claims: claims as Caller['claims'] };
  throw new QuorateError('internal', 'its sign-in gave no usable account.');
}

/** A lone surrogate would reach Rust as U+FFFD, and make two accounts one. */
export function isAccount(text: unknown): text is string {
  const fits = typeof text === 'string' && text !== '' && text.length <= MAX_ACCOUNT_LENGTH;
  return fits && !/\p{Surrogate}/u.test(text);
}

export async function decide(policy: Policy, request: PolicyRequest): Promise<void> {
  if (policy === 'open') return;
  // A copy, since the policy may change what it is given.
  const asked = request.kind === 'credential' ? { expires: new Date(request.expires) } : {};
  const { allow, validUntil } = await consult(() =>
    typeof policy === 'function' ? policy(request) : policy.decide(request),
  );
  if (allow !== true) throw new QuorateError('internal', 'its policy gave no decision.');
  if (validUntil === undefined) return;
  if (endOfDay(validUntil) === undefined)
    throw new QuorateError('internal', 'its policy gave a validUntil that is no YYYY-MM-DD.');
  const late = refusalPast(validUntil as string, asked);
  if (late) throw new QuorateError('refused', late.reason);
}

export function refusal(reason: string): Refusal {
  return { allow: false, reason };
}

/** Refuses an expiry after `day`, in words that make a wallet ask again with that one. */
export function refusalPast(day: string, { expires }: { expires?: Date }): Refusal | undefined {
  const isLate = expires && expires.getTime() > (endOfDay(day) ?? 0) * 1000;
  return isLate ? refusal(validityLimit(day)) : undefined;
}

/** The fields of an answer that is no refusal. */
async function consult(ask: () => unknown): Promise<Record<string, unknown>> {
  let answer: unknown;
  try {
    answer = await ask();
  } catch (cause) {
    throw new QuorateError('internal', 'its policy failed.', { cause });
  }
  const fields = (typeof answer === 'boolean' ? { allow: answer } : (answer ?? {})) as Record<
    string,
    unknown
  >;
  if (fields.allow !== false) return fields;
  throw new QuorateError(
    'refused',
    typeof fields.reason === 'string' ? fields.reason : 'its policy said no.',
  );
}
