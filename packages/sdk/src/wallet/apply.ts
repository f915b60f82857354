import { expectOptions } from '../runtime/bytes.js';
import { fromBase64Url, toBase64Url } from '../runtime/text.js';
import { followerOf, type Committee } from '../committee/committee.js';
import type { CommitteeFile } from '../protocol/file.js';
import type { Follower } from '../committee/follower.js';
import type { Quorum } from '../committee/quorum.js';
import {
  expectFlag,
  expectListener,
  expectTimeout,
  type IssuanceOptions,
} from '../committee/options.js';
import { attributesOf, findDefinition, unknownType } from '../credential/definition.js';
import type { Schema } from '../credential/query.js';
import { writeQuestion } from '../credential/question.js';
import { schemasOf } from '../protocol/schemas.js';
import type {
  Attributes,
  AttributeSpecs,
  CredentialDefinition,
  Predicates,
  Question,
} from '../credential/types.js';
import { encodeValues, valuesToJson } from '../credential/values.js';
import { QuorateError } from '../runtime/errors.js';
import { credentials } from '../wasm/credentials.js';
import { Writer } from '../runtime/wire.js';
import { CLOCK_SLACK, newDraft, slotOf } from './draft.js';
import { enrol } from './enrol.js';
import { expectUnchanged } from './redefinition.js';
import { randomText, type Draft, type StoredCredential } from './state.js';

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

const OPTIONS = [
  'committee',
  'type',
  'attributes',
  'prove',
  'show',
  'hideSignature',
  'token',
  'timeout',
  'onProgress',
];

/** The first half of an identity, in hex, which names the operator in every epoch. */
const OPERATOR_DIGITS = 64;

/** A request's arguments, checked and encoded for one epoch. */
interface Form {
  file: CommitteeFile;
  schema: Schema;
  values: Uint8Array[];
  /** For each issuer, the encoded question. */
  questions: Uint8Array[];
}

/** Gives a draft that is safely stored. `now` is in Unix seconds, by the issuers' clocks. */
export type KeepDraft = (slot: string, schema: Schema, now: number) => Promise<Draft>;

/** One call's request for a credential, from its arguments to its signature. */
export class Application {
  /** The committee's BBS key, in hex. */
  readonly committee: string;
  /** What all attempts repeat, from the first on. */
  draft: Draft | undefined;
  readonly #options: WalletRequestOptions;
  readonly #follower: Follower;
  /** What `show` holds, by operator: a resharing may give its number to somebody else. */
  readonly #shown: Map<string, [number: number, question: Question | undefined]>;
  readonly #deadline: number;
  #form: Form;

  constructor(options: WalletRequestOptions) {
    const { committee, show = {}, timeout } = expectOptions(options, 'options', OPTIONS);
    expectListener(options.onProgress, 'onProgress');
    this.#options = { ...options };
    this.#follower = followerOf(committee);
    const { file } = this.#follower;
    expectOptions(
      show,
      'show',
      file.issuers.map((_, index) => String(index + 1)),
    );
    this.#shown = new Map(
      file.issuers.map((issuer, k) => [operatorOf(issuer), [k + 1, show[k + 1]]]),
    );
    this.#form = this.#fillIn(file);
    this.#deadline = performance.now() + expectTimeout(timeout);
    this.committee = this.#form.schema.committee;
  }

  get schema(): Schema {
    return this.#form.schema;
  }

  get epoch(): number {
    return this.#follower.file.epoch;
  }

  issue(seed: string, certificate: string | undefined, keep: KeepDraft): Promise<StoredCredential> {
    const { token, hideSignature, onProgress } = this.#options;
    // A certificate or a stored draft links requests, so they go only where a token does.
    const enrolment = token === undefined ? undefined : certificate;
    return this.#run(async (quorum, timeout, { schema, values, questions }) => {
      const { definition } = schema;
      const all = attributesOf(definition);
      let issued = 0;
      const { result: signature } = await quorum.run({
        timeout,
        required: all.flatMap(({ owner }) => owner ?? []),
        token,
        onProgress,
        masked: expectFlag(hideSignature, 'hideSignature'),
        begin: async (route, signers, now) => {
          // Backups of several devices are merged by it, so a wrong clock must not set it.
          issued = Math.abs(Date.now() / 1000 - now) < CLOCK_SLACK ? Date.now() : now * 1000;
          this.draft ??=
            token === undefined
              ? newDraft(schema, now)
              : await keep(await slotOf(schema, values), schema, now);
          const order = new Writer()
            .array(fromBase64Url(seed))
            .text(definition.type)
            .array(fromBase64Url(this.draft.blinding))
            .u64(this.draft.expires);
          for (const value of values) order.bytes(value);
          order.optional(enrolment, (_, text) => order.array(fromBase64Url(text)));
          const bytes = order
            .list(signers, (_, issuer) => order.array(questions[issuer - 1] as Uint8Array))
            .finish();
          return credentials
            .call('credentialRequest', quorum.handle, bytes, route)
            .finally(() => bytes.fill(0));
        },
        finish: (pending, replies) => credentials.call('credentialFinish', pending, replies),
      });
      return {
        ...schema,
        expires: (this.draft as Draft).expires,
        issued,
        signature: toBase64Url(signature),
        id: randomText(12),
        attributes: valuesToJson(all, values),
      };
    });
  }

  /** Binds the signed-in account to the holder's secret, and gives the certificate of that. */
  enrol(seed: string, beforeBinding: () => Promise<void>): Promise<string> {
    const { token, onProgress } = this.#options;
    return this.#run((quorum, timeout, { schema: { definition } }) =>
      enrol(quorum, { seed, definition, timeout, token, onProgress, beforeBinding }),
    );
  }

  #run<T>(work: (quorum: Quorum, timeout: number, form: Form) => Promise<T>): Promise<T> {
    return this.#follower.run(this.#remaining(), (quorum, timeout) => {
      if (this.#form.file !== quorum.file) this.#form = this.#fillIn(quorum.file);
      return work(quorum, timeout, this.#form);
    });
  }

  #fillIn(file: CommitteeFile): Form {
    const { type, attributes, prove = {} } = this.#options;
    const schema = schemasOf(file).find(({ definition }) => findDefinition([definition], type));
    if (!schema) throw unknownType(type, file.credentials);
    const { definition } = schema;
    expectUnchanged(this.#follower.firstDefinitions.get(definition.type) ?? definition, definition);
    const all = attributesOf(definition);
    expectOptions(prove, 'prove');
    const questions = file.issuers.map((issuer) => {
      const [number, shown] = this.#shown.get(operatorOf(issuer)) ?? [];
      const own = expectOptions(shown ?? {}, `show[${number}]`, ['disclose', 'prove']);
      return writeQuestion(new Writer(), all, {
        ...own,
        prove: { ...prove, ...expectOptions(own.prove ?? {}, `show[${number}].prove`) },
      }).finish();
    });
    return { file, schema, questions, values: encodeValues(all, attributes) };
  }

  #remaining(): number {
    const remaining = this.#deadline - performance.now();
    if (remaining > 0) return remaining;
    throw new QuorateError('timeout', 'The request took longer than its time-out. Try again.');
  }
}

function operatorOf({ identity }: { identity: string }): string {
  return identity.slice(0, OPERATOR_DIGITS);
}
