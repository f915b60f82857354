// What follows an attempt, and who is at fault for it. Nothing here has an effect or reads a clock.

import { QuorateError, type ErrorCode } from '../runtime/errors.js';
import { suggestsLag } from './lag.js';
import type { Answer } from './connection.js';
import { limitIn, shortened, type Validity } from './shortening.js';

/** A signer can split a broadcast, relay the request ahead of us, or lie about time or enrolment. */
const CAUSED_BY_ANY_SIGNER: ErrorCode[] = ['misbehaviour', 'replayed', 'expired', 'not-enrolled'];

/** One signer's answer, and the state of its connection afterwards. */
export interface SignerAnswer {
  issuer: number;
  answer: Answer;
  /** The issuer has yet to enter the epoch, or the socket may have died before this call. */
  deservesRedial: boolean;
  hasOtherReplica: boolean;
}

/** No set of signers can be asked yet. Times are in milliseconds from now. */
export interface Shortage {
  /** Whether a dial or a fetch of certificates is under way. */
  isPending: boolean;
  /** Until an issuer's back-off ends, or one that lags is worth asking again. */
  pause: number;
  /** Until it is too late for another attempt. */
  usable: number;
}

export type Outcome<T> =
  | { result: T }
  /** Some signer gave no reply. */
  | { answers: readonly SignerAnswer[] }
  | { error: unknown; isVerifying?: boolean }
  | Shortage;

interface Context {
  signers: readonly number[];
  /** Whether the epoch of the attempt is over. */
  isRetired: boolean;
  mayEnrol: boolean;
  /** Of a new enrolment, by a wallet whose certificate other signers may still accept. */
  refusal?: QuorateError | undefined;
  /** Whether a wrong result is final. */
  hidesOutcome: boolean;
  /** For a credential, with this attempt's answers. */
  validity?: Validity | undefined;
}

export type Finding =
  /** It stays a candidate: a `silent` issuer may only have been waiting for a silent peer. */
  | { kind: 'silent' | 'busy' | 'stale-socket' | 'redial'; issuer: number; error: QuorateError }
  | { kind: 'other-replica' | 'excluded'; issuer: number; error: QuorateError }
  /** Excluded until it has had a moment to enter the epoch. */
  | { kind: 'lagging'; issuer: number; error: QuorateError }
  /** A failure that the wallet cannot pin on one issuer. */
  | { kind: 'dispute'; message: string; blamed: readonly number[] }
  | { kind: 'failed-set'; mayBeLag: boolean };

/** A `fail` without an error means that no quorum is left. */
export type Verdict<T> =
  | { next: 'done'; result: T }
  | { next: 'other-signers'; findings: Finding[] }
  | { next: 'wait'; pause: number }
  | { next: 'new-epoch' | 'enrol' }
  | { next: 'shorten'; expires: number }
  | { next: 'fail'; error?: unknown }
  | { next: 'fail'; error: QuorateError; findings: Finding[] };

export function classify<T>(outcome: Outcome<T>, context: Context): Verdict<T> {
  if ('result' in outcome) return { next: 'done', result: outcome.result };
  if ('error' in outcome) return afterError(outcome.error, outcome.isVerifying, context);
  if ('answers' in outcome) return afterAnswers(outcome.answers, context);
  if (context.isRetired) return { next: 'new-epoch' };
  const { isPending, pause, usable } = outcome;
  if (usable > 0 && (isPending || pause < usable)) return { next: 'wait', pause };
  const expires = usable > 0 && shortened(context.validity, true);
  return expires ? { next: 'shorten', expires } : { next: 'fail' };
}

/** Whether an issuer is asked again in a round of an enrolment, which cannot turn to another. */
export function classifyInRound(answer: Answer, mayConnect: boolean): 'final' | 'busy' | 'lagging' {
  if ('reply' in answer) return 'final';
  if (answer.blamed && answer.error.code === 'busy') return 'busy';
  return (answer.blamed ? suggestsLag(answer.error.code) : mayConnect) ? 'lagging' : 'final';
}

export function excluding(signers: readonly number[], error: QuorateError): Finding[] {
  return signers.map((issuer) => ({ kind: 'excluded', issuer, error }));
}

function afterError(error: unknown, isVerifying = false, context: Context): Verdict<never> {
  if (!(error instanceof QuorateError)) return { next: 'fail', error };
  const { code, issuer } = error;
  if (code === 'closed' && context.isRetired) return { next: 'new-epoch' };
  if (code === 'not-enrolled' && context.mayEnrol) return { next: 'enrol' };
  // These signers may only have missed the enrolment, or the reset before it.
  if (code === 'not-enrolled')
    return {
      next: 'other-signers',
      findings: excluding(context.signers, context.refusal ?? error),
    };
  if (code !== 'misbehaviour') return { next: 'fail', error };
  const message = `With issuers ${context.signers.join(', ')}: ${error.message}`;
  if (context.hidesOutcome && isVerifying) {
    const final = `${message} It was not tried again, since that could let a signer test a guess at the input.`;
    const details = { issuer, issuers: context.signers };
    return { next: 'fail', error: new QuorateError(code, final, details) };
  }
  if (issuer !== undefined)
    return { next: 'other-signers', findings: [{ kind: 'excluded', issuer, error }] };
  const dispute: Finding = { kind: 'dispute', message, blamed: [] };
  return { next: 'other-signers', findings: [dispute, { kind: 'failed-set', mayBeLag: false }] };
}

function afterAnswers(answers: readonly SignerAnswer[], context: Context): Verdict<never> {
  const findings = answers.flatMap((each) => findingOf(each, context.signers) ?? []);
  for (const [k, finding] of findings.entries()) {
    if (!('error' in finding) || finding.error.code !== 'refused') continue;
    const { issuer, error } = finding;
    if (!limitIn(error, context.validity)) return { next: 'fail', error, findings };
    // It may yet make up a set with issuers that have not been heard.
    if (!context.validity?.required.includes(issuer))
      findings[k] = { kind: 'dispute', message: error.message, blamed: [issuer] };
  }
  const expires = shortened(context.validity, false);
  if (expires) return { next: 'shorten', expires };
  if (context.isRetired) return { next: 'new-epoch' };
  const reports = answers.flatMap(({ answer }) => ('blamed' in answer ? [answer.error.code] : []));
  // Enrolling names the holder to every issuer, so it takes the word of an honest one.
  if (reports.filter((code) => code === 'not-enrolled').length === answers.length) {
    const message = 'The issuers do not accept the enrolment of this account. Try again.';
    return afterError(new QuorateError('not-enrolled', message), false, context);
  }
  // Unless some issuer alone explains the failure, the set is not tried again.
  if (findings.every(({ kind }) => kind === 'silent' || kind === 'dispute'))
    findings.push({ kind: 'failed-set', mayBeLag: reports.some(suggestsLag) });
  return { next: 'other-signers', findings };
}

function findingOf(signer: SignerAnswer, signers: readonly number[]): Finding | undefined {
  const { issuer, answer, deservesRedial, hasOtherReplica } = signer;
  if ('reply' in answer || answer.error.code === 'closed') return undefined;
  const { error, stale } = answer;
  const { code, message } = error;
  if (!answer.blamed) {
    if (code === 'timeout') return { kind: 'silent', issuer, error };
    if (stale) return { kind: 'stale-socket', issuer, error };
    if (deservesRedial) return { kind: 'redial', issuer, error };
    return { kind: hasOtherReplica ? 'other-replica' : 'excluded', issuer, error };
  }
  if (code === 'busy') return { kind: 'busy', issuer, error };
  const blamed = answer.blamed.filter((other) => signers.includes(other));
  if (code !== 'refused' && (blamed.length > 0 || CAUSED_BY_ANY_SIGNER.includes(code)))
    return { kind: 'dispute', message, blamed };
  if (code === 'internal' && hasOtherReplica) return { kind: 'other-replica', issuer, error };
  return { kind: suggestsLag(code) ? 'lagging' : 'excluded', issuer, error };
}
