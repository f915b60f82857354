import { expect, test } from 'vitest';

import { classify } from '../src/committee/classify.js';
import { QuorateError } from '../src/runtime/errors.js';

const error = (code, issuer) => new QuorateError(code, `It is ${code}.`, { issuer });
const REPLY = { answer: { reply: new Uint8Array() } };
/** What the wallet saw of a signer, and what a signer said. */
const saw = (code, { stale, ...state } = {}) => ({
  answer: { error: error(code), stale },
  ...state,
});
const said = (code, blamed = [], state = {}) => ({
  answer: { error: error(code), blamed },
  ...state,
});
const answers = (...each) => ({ answers: each.map((signer, k) => ({ issuer: k + 1, ...signer })) });
const shortage = (pause, usable, isPending = false) => ({ pause, usable, isPending });
const wrong = (issuer) => ({ error: error('misbehaviour', issuer), isVerifying: true });
const NOT_ENROLLED = answers(said('not-enrolled'), said('not-enrolled'));
const RETIRED = { isRetired: true };
const SPARE = { hasOtherReplica: true };

function summary({ next, error, pause, findings = [] }) {
  const found = findings.map(({ kind, issuer, blamed, mayBeLag }) =>
    [kind, issuer, ...(blamed ?? []), mayBeLag && 'for now'].filter(Boolean).join(' '),
  );
  return [[next, error?.code ?? error?.name, pause].filter(Boolean).join(' '), ...found].join(', ');
}

// prettier-ignore
test.each([
  ['a result', { result: 1 }, {}, 'done'],
  ['a result, as the epoch ends', { result: 1 }, RETIRED, 'done'],

  ['a silent signer', answers(saw('timeout'), REPLY), {}, 'other-signers, silent 1, failed-set'],
  ['a lost socket', answers(saw('unreachable'), saw('closed')), {}, 'other-signers, excluded 1'],
  ['a lost socket that was old', answers(saw('unreachable', { deservesRedial: true }), REPLY), {}, 'other-signers, redial 1'],
  ['a socket that failed its probe', answers(saw('unreachable', { stale: true }), REPLY), {}, 'other-signers, stale-socket 1'],
  ['a lost replica', answers(saw('unreachable', SPARE), REPLY), {}, 'other-signers, other-replica 1'],
  ['a newer version', answers(REPLY, saw('unsupported-version')), {}, 'other-signers, excluded 2'],
  ['a busy signer', answers(said('busy'), saw('closed')), {}, 'other-signers, busy 1'],
  ['a broken signer', answers(said('internal'), REPLY), {}, 'other-signers, excluded 1'],
  ['a broken replica', answers(said('internal', [], SPARE), REPLY), {}, 'other-signers, other-replica 1'],
  ['a signer in another epoch', answers(said('invalid-committee'), REPLY), {}, 'other-signers, lagging 1'],
  ['an accusation', answers(said('timeout', [2]), REPLY), {}, 'other-signers, dispute 2, failed-set'],
  ['an accusation of a non-signer', answers(said('timeout', [3]), REPLY), {}, 'other-signers, excluded 1'],
  ['a link that is down', answers(said('unreachable', [2]), REPLY), {}, 'other-signers, dispute 2, failed-set for now'],
  ['a replay, which any signer can cause', answers(said('replayed'), REPLY), {}, 'other-signers, dispute, failed-set'],
  ['a refusal', answers(REPLY, said('refused', [1])), {}, 'fail refused, excluded 2'],
  ['a refusal, as the epoch ends', answers(said('refused'), saw('closed')), RETIRED, 'fail refused, excluded 1'],
  ['answers that the epoch cut short', answers(saw('closed'), REPLY), RETIRED, 'new-epoch'],

  ['all signers asking for an enrolment', NOT_ENROLLED, { mayEnrol: true }, 'enrol'],
  ['that again in one epoch', NOT_ENROLLED, {}, 'other-signers, excluded 1, excluded 2'],
  ['one signer asking for it', answers(said('not-enrolled'), REPLY), { mayEnrol: true }, 'other-signers, dispute, failed-set'],
  ['an outdated certificate', { error: error('not-enrolled') }, { mayEnrol: true }, 'enrol'],

  ['a wrong reply', wrong(2), {}, 'other-signers, excluded 2'],
  ['a wrong result', wrong(), {}, 'other-signers, dispute, failed-set'],
  ['a wrong evaluation', wrong(2), { hidesOutcome: true }, 'fail misbehaviour'],
  ['a wrong evaluation, as the epoch ends', wrong(), { hidesOutcome: true, ...RETIRED }, 'fail misbehaviour'],
  ['a wrong mask offer', { error: error('misbehaviour', 1) }, { hidesOutcome: true }, 'other-signers, excluded 1'],
  ['work that the epoch cut short', { error: error('closed') }, RETIRED, 'new-epoch'],
  ['a closed wallet', { error: error('closed') }, {}, 'fail closed'],
  ['a bad argument', { error: error('invalid-argument') }, RETIRED, 'fail invalid-argument'],
  ['a foreign error', { error: new TypeError() }, {}, 'fail TypeError'],

  ['a back-off that ends in time', shortage(500, 1000), {}, 'wait 500'],
  ['a back-off that does not', shortage(1500, 1000), {}, 'fail'],
  ['a dial under way', shortage(Infinity, 1000, true), {}, 'wait Infinity'],
  ['a dial that outlasts the call', shortage(Infinity, -1, true), {}, 'fail'],
  ['no signers, as the epoch ends', shortage(Infinity, 1000), RETIRED, 'new-epoch'],
])('%s', (_, outcome, context, expected) => {
  const usual = { signers: [1, 2], isRetired: false, mayEnrol: false, hidesOutcome: false };
  expect(summary(classify(outcome, { ...usual, ...context }))).toBe(expected);
});
