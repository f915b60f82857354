// When a wallet asks again with an earlier expiry. That is another credential, with another charge,
// so it does not do so on the word of one issuer while it has a choice.

import { expiryAllowedBy } from '../protocol/validity.js';
import type { QuorateError } from '../runtime/errors.js';
import type { Answer } from './connection.js';

/** What the signers have said of a credential's expiry. Times are in Unix seconds. */
export interface Validity {
  now: number;
  expires: number;
  threshold: number;
  /** The issuers that every set of signers has. */
  required: readonly number[];
  /** By issuer, the first expiry that it has asked for. With a second say, it could lead the wallet on. */
  limits: ReadonlyMap<number, number>;
  /** Whether some signer has not said that it failed. */
  mayBeCharged: boolean;
}

/** The earlier expiry that a refusal asks for, unless that is past. */
export function limitIn({ code, message }: QuorateError, validity?: Validity): number | undefined {
  const limit = code === 'refused' ? expiryAllowedBy(message) : undefined;
  return validity && limit && limit > validity.now && limit < validity.expires ? limit : undefined;
}

export function withAnswers(
  validity: Validity,
  answers: readonly { issuer: number; answer: Answer }[],
): Validity {
  const limits = new Map(validity.limits);
  for (const { issuer, answer } of answers) {
    const limit = 'error' in answer && limitIn(answer.error, validity);
    if (limit && !limits.has(issuer)) limits.set(issuer, limit);
  }
  const haveFailed = answers.every(({ answer }) => 'error' in answer && answer.blamed);
  return { ...validity, limits, mayBeCharged: validity.mayBeCharged || !haveFailed };
}

/** Of t issuers one is honest, so the latest of their limits is no earlier than an honest one. */
export function shortened(
  validity: Validity | undefined,
  hasNoOtherSigners: boolean,
): number | undefined {
  if (!validity) return undefined;
  const { expires, threshold, mayBeCharged } = validity;
  const earlier = [...validity.limits.values()].filter((limit) => limit < expires);
  const isDue = earlier.length >= threshold || (hasNoOtherSigners && !mayBeCharged);
  return isDue && earlier.length > 0 ? Math.max(...earlier) : undefined;
}
