// When a wallet asks again with an earlier expiry. That is another credential, with another charge,
// so it does not do so on the word of one issuer while it has a choice.

import { expiryAllowedBy } from '../protocol/validity.js';
import type { QuorateError } from '../runtime/errors.js';
import type { Answer } from './connection.js';

/** What the signers have said of one expiry. Times are in Unix seconds. */
export interface Validity {
  now: number;
  expires: number;
  threshold: number;
  /** By issuer, the earlier expiry that it has asked for. */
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
    if (limit) limits.set(issuer, limit);
  }
  const haveFailed = answers.every(({ answer }) => 'error' in answer && answer.blamed);
  return { ...validity, limits, mayBeCharged: validity.mayBeCharged || !haveFailed };
}

/** Of t issuers one is honest, so the latest of their limits is no earlier than an honest one. */
export function shortened(
  validity: Validity | undefined,
  hasNoOtherSigners: boolean,
): number | undefined {
  if (!validity || validity.limits.size === 0) return undefined;
  const { limits, threshold, mayBeCharged } = validity;
  const isDue = limits.size >= threshold || (hasNoOtherSigners && !mayBeCharged);
  return isDue ? Math.max(...limits.values()) : undefined;
}
