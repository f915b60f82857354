// Calls the operator's policy. Anything but a clear yes keeps the issuer from signing.

import { QuorateError } from '@quorate/sdk/internal';

import type { Policy, PolicyRequest } from '../policy.js';

const MAX_ACCOUNT_LENGTH = 1024;

type Caller = Pick<PolicyRequest, 'account' | 'claims'>;

export function expectPolicy(policy: unknown): void {
  const { signIn, decide } = (policy ?? {}) as Record<string, unknown>;
  const withAccounts =
    typeof signIn === 'function' && (decide === undefined || typeof decide === 'function');
  if (policy === undefined || typeof policy === 'function' || withAccounts) return;
  throw new QuorateError(
    'invalid-argument',
    'policy must be a function, or an object with signIn and decide.',
  );
}

/** Who the token is of, where the policy knows accounts. */
export async function signIn(
  policy: Policy | undefined,
  token: string | undefined,
  issuer: number,
): Promise<Caller> {
  if (typeof policy !== 'object') return { account: undefined, claims: {} };
  if (token === undefined) throw new QuorateError('refused', 'Sign in first, and pass the token.');
  const { account, claims = {} } = await consult(() => policy.signIn({ token, issuer }));
  // A lone surrogate would reach Rust as U+FFFD, and make two accounts one.
  if (
    typeof account === 'string' &&
    account !== '' &&
    account.length <= MAX_ACCOUNT_LENGTH &&
    !/\p{Surrogate}/u.test(account)
  ) {
    return { account, claims: claims as Caller['claims'] };
  }
  throw new QuorateError('internal', 'its sign-in gave no usable account.');
}

export async function decide(policy: Policy | undefined, request: PolicyRequest): Promise<void> {
  const { allow } = await consult(() => {
    if (typeof policy === 'function') return policy(request);
    return policy?.decide ? policy.decide(request) : true;
  });
  if (allow !== true) throw new QuorateError('internal', 'its policy gave no decision.');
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
