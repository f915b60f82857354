import { expectOptions, fromBase64Url, toBase64Url } from '../bytes.js';
import { sessionOf, type Committee } from '../committee/committee.js';
import { expectFlag, expectTimeout, type IssuanceOptions } from '../committee/options.js';
import { readStep } from '../committee/step.js';
import { attributesOf, findDefinition, unknownType, validFor } from '../credential/definition.js';
import type { Schema } from '../credential/query.js';
import { writeQuestion } from '../credential/question.js';
import { schemasOf } from '../credential/schemas.js';
import type {
  Attributes,
  AttributeSpecs,
  CredentialDefinition,
  Predicates,
  Question,
} from '../credential/types.js';
import { encodeValues, valuesToJson } from '../credential/values.js';
import { QuorateError } from '../errors.js';
import { credentials } from '../wasm/credentials.js';
import { Writer } from '../wire.js';
import { randomText, type StoredCredential } from './state.js';

export interface WalletRequestOptions<
  S extends AttributeSpecs = AttributeSpecs,
> extends IssuanceOptions {
  committee: Committee;
  /** The type's name, or its definition, which lets TypeScript check the attributes. */
  type: string | CredentialDefinition<S>;
  attributes: NoInfer<Attributes<S>>;
  /** What is proved to every signer's policy, of attributes that it does not see. */
  prove?: NoInfer<Predicates<S>> | undefined;
  /** By issuer number: what that one alone is shown besides. Its `prove` overrides by attribute. */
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
];

/** One call's request for a credential, from its arguments to its signature. */
export class Application {
  readonly schema: Schema;
  readonly #options: WalletRequestOptions;
  readonly #values: Uint8Array[];
  /** For each issuer, the encoded question. */
  readonly #questions: Uint8Array[];
  readonly #deadline: number;

  constructor(options: WalletRequestOptions) {
    const {
      committee,
      type,
      attributes,
      prove = {},
      show = {},
      timeout,
    } = expectOptions(options, 'options', OPTIONS);
    const { file } = sessionOf(committee);
    const schema = schemasOf(file).find(({ definition }) => findDefinition([definition], type));
    if (!schema) throw unknownType(type, file.credentials);
    const all = attributesOf(schema.definition);
    const numbers = file.issuers.map((_, index) => String(index + 1));
    expectOptions(prove, 'prove');
    expectOptions(show, 'show', numbers);
    this.#questions = numbers.map((issuer) => {
      const own = expectOptions(show[Number(issuer)] ?? {}, `show[${issuer}]`, [
        'disclose',
        'prove',
      ]);
      return writeQuestion(new Writer(), all, {
        ...own,
        prove: { ...prove, ...expectOptions(own.prove ?? {}, `show[${issuer}].prove`) },
      }).finish();
    });
    this.#values = encodeValues(all, attributes);
    this.#deadline = performance.now() + expectTimeout(timeout);
    this.#options = { ...options };
    this.schema = schema;
  }

  async issue(seed: string, certificate: string | undefined): Promise<StoredCredential> {
    const { committee, token } = this.#options;
    const { handle, quorum } = sessionOf(committee);
    const { definition } = this.schema;
    const all = attributesOf(definition);
    // A certificate names the holder to the issuers, so it goes only where a token does.
    const enrolment = token === undefined ? undefined : certificate;
    const { result } = await quorum.run({
      timeout: this.#remaining(),
      required: all.flatMap(({ owner }) => owner ?? []),
      token,
      masked: expectFlag(this.#options.hideSignature, 'hideSignature'),
      begin: (route, signers, now) => {
        const order = new Writer()
          .array(fromBase64Url(seed))
          .text(definition.type)
          .u64(now + validFor(definition));
        for (const value of this.#values) order.bytes(value);
        order.optional(enrolment, (_, text) => order.array(fromBase64Url(text)));
        const bytes = order
          .list(signers, (_, issuer) => order.array(this.#questions[issuer - 1] as Uint8Array))
          .finish();
        return credentials
          .call('credentialRequest', handle, bytes, route)
          .finally(() => bytes.fill(0));
      },
      finish: async (pending, replies, now) => ({
        expires: now + validFor(definition),
        signature: toBase64Url(await credentials.call('credentialFinish', pending, replies)),
      }),
    });
    return {
      ...this.schema,
      ...result,
      id: randomText(12),
      attributes: valuesToJson(all, this.#values),
    };
  }

  /** Binds the signed-in account to the holder's secret, and gives the certificate of that. */
  async enrol(seed: string): Promise<string> {
    const { committee, token } = this.#options;
    const { handle, quorum } = sessionOf(committee);
    const seconds = validFor(this.schema.definition);
    const certificate = await quorum.canvass({
      timeout: this.#remaining(),
      needed: await credentials.call('enrolmentQuorum', handle),
      token,
      begin: async (route) => {
        const step = readStep(
          await credentials.call('enrolmentRequest', handle, fromBase64Url(seed), seconds, route),
        );
        return {
          requests: step.messages,
          combine: (replies) => {
            const packed = new Writer().list(replies, (writer, [issuer, reply]) =>
              writer.count(issuer).bytes(reply),
            );
            return credentials.call('enrolmentCertify', handle, step.handle, packed.finish());
          },
          release: () => credentials.call('release', step.handle),
        };
      },
    });
    return toBase64Url(certificate);
  }

  #remaining(): number {
    const remaining = this.#deadline - performance.now();
    if (remaining > 0) return remaining;
    throw new QuorateError('timeout', 'The request took longer than its time-out. Try again.');
  }
}
