// A request for a credential: its arguments, and what the wallet stores before, during and after.

import type { Issued, QuestionFields, RequestKind, RouteFields, Step } from '../generated/types.js';
import type { Job } from '../committee/attempt.js';
import { Call } from '../committee/call.js';
import { followerOf, type Committee } from '../committee/committee.js';
import { enrol } from '../committee/enrolment.js';
import type { EpochFollower } from '../committee/follower.js';
import { issue } from '../committee/issue.js';
import { REQUEST_OPTIONS, type IssuanceOptions } from '../committee/options.js';
import { endOfCopy, expectCopyable } from '../credential/copy.js';
import {
  attributesOf,
  findDefinition,
  nameOf,
  unknownType,
  validFor,
} from '../credential/definition.js';
import type { Schema } from '../credential/query.js';
import { questionFields } from '../credential/question.js';
import type {
  Attributes,
  AttributeSpecs,
  CredentialDefinition,
  Predicates,
  Question,
} from '../credential/types.js';
import { encodeValues, valuesToJson } from '../credential/values.js';
import { signingKey, type CommitteeFile } from '../protocol/file.js';
import { schemasOf } from '../protocol/schemas.js';
import { expectAbortable } from '../runtime/abort.js';
import { expectFlag, expectOptions } from '../runtime/bytes.js';
import { QuorateError } from '../runtime/errors.js';
import { fromBase64Url, toBase64Url } from '../runtime/text.js';
import type { Vault } from '../vault/vault.js';
import { credentials } from '../wasm/credentials.js';
import { checkCount, type Capacity } from './capacity.js';
import {
  CLOCK_SLACK,
  newDraft,
  resumeDraft,
  draftKeyOf,
  firstExpiry,
  withDraft,
  withoutDraft,
} from './draft.js';
import { expectNothingExposed, expectUnchanged } from './redefinition.js';
import { afterRenewal } from './replacement.js';
import { revokedIn, withRevoked } from './revocation.js';
import {
  expectHeld,
  expectState,
  randomText,
  withCredential,
  withFile,
  withoutCredential,
  type Draft,
  type StoredCredential,
  type WalletState,
} from './state.js';

/** The options of `wallet.request`. */
export interface WalletRequestOptions<
  S extends AttributeSpecs = AttributeSpecs,
> extends IssuanceOptions {
  committee: Committee;
  /** The type's name, or its definition, which lets TypeScript check the attributes. */
  type: string | CredentialDefinition<S>;
  attributes: NoInfer<Attributes<S>>;
  /** What is proved to every signer's policy, of attributes that it does not see. */
  prove?: NoInfer<Predicates<S>> | undefined;
  /** By number in `committee.file`: what that one alone is shown besides. Its `prove` overrides by attribute. */
  show?: NoInfer<Record<number, Question<S>>> | undefined;
}

type Change = (state: WalletState) => WalletState;

const OPTIONS = ['committee', 'type', 'attributes', 'prove', 'show', 'hideSignature'];

/** A request's arguments, checked and encoded for one epoch. */
interface Encoded {
  file: CommitteeFile;
  schema: Schema;
  values: Uint8Array[];
  /** For each issuer. */
  questions: QuestionFields[];
  hasCopy: boolean;
}

/** The new credential takes the place of the one that `renews` names. */
export async function requestCredential(
  vault: Vault,
  capacity: Capacity,
  options: WalletRequestOptions,
  renews?: string,
): Promise<StoredCredential> {
  const { committee, token, signal } = expectAbortable(options, [...OPTIONS, ...REQUEST_OPTIONS]);
  const masked = expectFlag(options.hideSignature, 'hideSignature');
  const call = new Call(followerOf(committee), options);
  const encode = encoderOf(call.follower, options);
  let encoded = encode(call.issuers.file);
  const { definition, committee: key } = encoded.schema;
  const all = attributesOf(definition);

  const { contents, size } = await call.within((limit) => vault.measure(limit));
  const before = expectState(contents);
  const { seed, enrolments, credentials: held } = before;
  expectNothingExposed(held, encoded.schema);
  call.throwIfLate();
  const store = (change: Change, limit: AbortSignal | undefined): Promise<void> =>
    vault.update((latest) => {
      const state = expectState(latest);
      if (state.seed === seed) return change(state);
      throw new QuorateError('closed', 'A backup was restored during the request. Ask again.');
    }, limit);
  const update = (change: Change): Promise<void> => call.within((limit) => store(change, limit));
  const storeEnrolment = (text?: string): Promise<void> =>
    update((state) => ({
      ...state,
      enrolments: { ...state.enrolments, [key]: text ?? state.enrolments[key] ?? '' },
    }));

  // A certificate or a stored draft links requests, so they go only where a token does.
  let certificate = enrolments[key] || undefined;
  /** What all attempts repeat, from the first on. */
  let draft: Draft | undefined;
  let issued = 0;
  let kind: RequestKind;
  const begin = async (recipients: RouteFields): Promise<Step> => {
    const { now, issuers } = recipients;
    const { schema, values, questions } = encoded;
    // Backups of several devices are merged by it, so a wrong clock must not set it.
    issued = Math.abs(Date.now() / 1000 - now) < CLOCK_SLACK ? Date.now() : now * 1000;
    if (!draft && token !== undefined) {
      const draftKey = await draftKeyOf(schema, values);
      let stored: Draft | undefined;
      // In one update, so that concurrent requests and other tabs agree on the draft.
      await update((state) =>
        withDraft(state, draftKey, (stored = resumeDraft(state, draftKey, schema, now))),
      );
      draft = stored;
    }
    draft ??= newDraft(schema, now);
    if (job.expires === undefined) Object.assign(job, firstExpiry(draft, token, now));
    else if (token !== undefined && job.expires < (draft.shortened ?? draft.expires)) {
      const [draftKey, next] = [
        await draftKeyOf(schema, values),
        { ...draft, shortened: job.expires },
      ];
      await update((state) => withDraft(state, draftKey, next));
      draft = next;
    }
    const enrolment = token === undefined ? undefined : certificate;
    const order = {
      kind,
      seed: fromBase64Url(seed),
      name: nameOf(definition),
      blinding: fromBase64Url(draft.blinding),
      contents: { expires: job.expires as number, values, handle: undefined },
      enrolment: enrolment === undefined ? undefined : fromBase64Url(enrolment),
      questions: issuers.map(({ issuer }) => questions[issuer - 1] as QuestionFields),
    };
    return credentials.call('credentialRequest', call.issuers.committee.id, order, recipients);
  };

  const job: Job<Issued> = {
    required: all.flatMap(({ owner }) => owner ?? []),
    masked,
    enterEpoch(file) {
      if (file !== encoded.file) encoded = encode(file);
    },
    hasCertificate: certificate !== undefined,
    async enrol() {
      // Once issuers may have bound the account to this secret, no import may replace it.
      const made = await enrol(call, fromBase64Url(seed), validFor(definition), storeEnrolment);
      await storeEnrolment((certificate = toBase64Url(made)));
    },
    begin,
    finish: (pending, replies) => credentials.call('credentialFinish', pending, replies),
  };

  const field = token === undefined ? 'committees' : 'followed';
  const fileToKeep = (): CommitteeFile =>
    token === undefined ? call.follower.firstFile : encoded.file;
  const kept = [
    definition,
    valuesToJson(all, encoded.values),
    before[field]?.[key] ? [] : fileToKeep(),
  ];
  const replaced = held.filter(
    (each) => each.id === renews && nameOf(each.definition) === nameOf(definition),
  );
  const free = capacity.reserve(kept, held.length - replaced.length, size);
  try {
    let copy: StoredCredential['copy'];
    // First, so that no credential is stored without it. The two are one charge.
    if (encoded.hasCopy) {
      kind = 'copy';
      const signature = toBase64Url((await issue(call, job)).result.signature);
      const expires = endOfCopy(definition, job.expires as number);
      // A shortened credential may end before the next step.
      if (expires * 1000 > issued) copy = { signature, expires };
      // Another expiry would be another charge, so one signer must not be able to choose it.
      job.mayBeCharged = true;
    }
    kind = 'credential';
    const { signature, handle } = (await issue(call, job)).result;
    const fresh = {
      ...encoded.schema,
      expires: job.expires as number,
      issued,
      signature: toBase64Url(signature),
      ...(handle && { handle: toBase64Url(handle) }),
      ...(copy && { copy }),
      id: randomText(12),
      attributes: valuesToJson(all, encoded.values),
    };
    let credential: StoredCredential = fresh;
    // Past the time-out too, since issuers have charged for it.
    await store((latest) => {
      const old = renews === undefined ? undefined : expectHeld(latest, renews);
      const renewal = old && afterRenewal(old, fresh);
      credential = renewal?.credential ?? fresh;
      const state = withoutDraft(
        withoutCredential(latest, renewal?.keepsOld ? undefined : renews),
        draft,
      );
      // Another tab may have taken the space meanwhile.
      checkCount(state.credentials.length + 1);
      // Signers that lack an order may have signed a handle that the wallet has seen listed.
      const next = withRevoked(
        withCredential(withFile(state, field, fileToKeep()), credential),
        revokedIn(latest),
      );
      credential = next.credentials.at(-1) as StoredCredential;
      return next;
    }, signal);
    return credential;
  } finally {
    free();
  }
}

function encoderOf(
  { issuers: first, firstDefinitions }: EpochFollower,
  { type, attributes, prove = {}, show = {} }: WalletRequestOptions,
): (file: CommitteeFile) => Encoded {
  const numbers = first.connections.map(({ issuer }) => String(issuer));
  expectOptions(show, 'show', numbers);
  // By operator, since a resharing may give a number to somebody else.
  const shown = new Map(
    first.file.issuers.map(({ identity }, k) => [
      signingKey(identity),
      [k + 1, show[k + 1]] as const,
    ]),
  );
  /** A call keeps to the one that it began with. */
  let version: CredentialDefinition | undefined;
  return (file) => {
    const issued = findDefinition(file.credentials, type);
    const isOther = issued && version && nameOf(issued) !== nameOf(version);
    const schema =
      issued && schemasOf(file).find(({ definition }) => nameOf(definition) === nameOf(issued));
    if (!schema || isOther) throw unknownType(version ?? type, file.credentials);
    const { definition } = schema;
    version = definition;
    expectUnchanged(firstDefinitions.get(definition.type) ?? definition, definition, type);
    const all = attributesOf(definition);
    expectOptions(prove, 'prove');
    const questions = file.issuers.map(({ identity }) => {
      const [number, question] = shown.get(signingKey(identity)) ?? [];
      const own = expectOptions(question ?? {}, `show[${number}]`, ['disclose', 'prove']);
      return questionFields(all, {
        ...own,
        prove: { ...prove, ...expectOptions(own.prove ?? {}, `show[${number}].prove`) },
      });
    });
    const [values, hasCopy] = [encodeValues(all, attributes), issued.w3c === true];
    if (hasCopy) expectCopyable(valuesToJson(all, values));
    return { file, schema, questions, values, hasCopy };
  };
}
