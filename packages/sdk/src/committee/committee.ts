import { SEED_BYTES } from '../generated/types.js';
import { abortable, expectAbortable } from '../runtime/abort.js';
import { expectFlag } from '../runtime/bytes.js';
import { invalid } from '../runtime/errors.js';
import {
  expectHeader,
  expectMessages,
  expectScheme,
  expectSuite,
  optionalPositions,
  type Scheme,
  type Suite,
} from '../signatures/arguments.js';
import { credentials } from '../wasm/credentials.js';
import { fromHex } from '../runtime/text.js';
import { certificateFields, type CommitteeFile } from '../protocol/file.js';
import { Call } from './call.js';
import { expectInput, type EvaluateOptions, type Evaluation } from './evaluation.js';
import { EpochFollower } from './follower.js';
import { connect, issue } from './issue.js';
import {
  expectListener,
  expectTimeout,
  REQUEST_OPTIONS,
  type ConnectOptions,
  type IssuanceOptions,
} from './options.js';

/** The options of `committee.sign`. */
export interface CommitteeSignOptions extends IssuanceOptions {
  /** `'bbs'` unless given. Each scheme has its own key. */
  scheme?: Scheme | undefined;
  /** `'BLS12-381-SHA-256'` unless given. */
  suite?: Suite | undefined;
  /** Signed bytes that issuers and verifiers always see. It may not start with `quorate/`. */
  header?: Uint8Array | undefined;
  /** Up to 2,048. The header and the messages that issuers see must fit in 1 MiB. */
  messages: readonly Uint8Array[];
  /** The positions of the messages that issuers do not see, counted from 0. */
  hidden?: readonly number[] | undefined;
}

/** What `committee.sign` resolves to. */
export interface CommitteeSignature {
  /** An ordinary signature of the scheme, already verified. */
  signature: Uint8Array;
  /** The scheme's key in the committee file. */
  publicKey: Uint8Array;
  /** The numbers of the issuers that made it. */
  signers: number[];
}

const CONNECT_OPTIONS = ['timeout', 'onUpdate', 'allowPlainWs'];
const SIGN_OPTIONS = ['scheme', 'suite', 'header', 'messages', 'hidden', 'hideSignature'];

/** The SDK's own option to follow from the file, not from where this process last came to. */
export const FROM_FILE = /* @__PURE__ */ Symbol();

const followers = new WeakMap<Committee, EpochFollower>();

/** Jest's browser environment has no `structuredClone`. */
function copyOf(file: CommitteeFile): CommitteeFile {
  return JSON.parse(JSON.stringify(file)) as CommitteeFile;
}

/** What the rest of the SDK needs of a committee, and an app must not reach. */
export function followerOf(committee: Committee): EpochFollower {
  const follower = followers.get(committee);
  if (follower) return follower;
  throw invalid('committee must be what Committee.connect() resolved to.');
}

/** A wallet's connection to the issuers of one committee. It carries many requests at once. */
export class Committee {
  #copy: CommitteeFile | undefined;

  private constructor(follower: EpochFollower) {
    followers.set(this, follower);
  }

  /** The newest committee file, checked. Issuers' numbers are those of this file. */
  get file(): CommitteeFile {
    const { file } = followerOf(this).issuers;
    if (this.#copy?.epoch !== file.epoch) this.#copy = copyOf(file);
    return this.#copy;
  }

  /**
   * Checks a committee file, given as an object or as JSON text, and resolves once enough of its
   * issuers answer. The file is the root of trust: ship it with the app. If the issuers have moved
   * to a later epoch, then or afterwards, the committee follows their chain of certificates.
   *
   * @throws `invalid-committee`, or `no-quorum` with the `issuers` that did not answer.
   */
  static async connect(
    file: CommitteeFile | string,
    options: ConnectOptions = {},
  ): Promise<Committee> {
    const { onUpdate, allowPlainWs, signal } = expectAbortable(options, CONNECT_OPTIONS);
    const timeout = expectTimeout(options.timeout);
    expectListener(onUpdate, 'onUpdate');
    const opening = EpochFollower.open(certificateFields(file), {
      allowPlainWs: expectFlag(allowPlainWs, 'allowPlainWs'),
      fromFile: Reflect.get(options, FROM_FILE) === true,
      onUpdate: (newer) => {
        // An app that fails to store the file loses nothing: the chain can be followed again.
        Promise.resolve(copyOf(newer))
          .then(onUpdate)
          .catch(() => undefined);
      },
    });
    try {
      const follower = await abortable(opening, signal);
      await connect(new Call(follower, { timeout, signal }));
      return new Committee(follower);
    } catch (error) {
      opening.then((follower) => follower.close()).catch(() => undefined);
      throw error;
    }
  }

  /**
   * Has raw messages signed by any `threshold` issuers. If one is down, silent or wrong, another
   * set is tried.
   *
   * @throws `refused` with the `issuer` and its reason, or `no-quorum` with the `issuers` that did
   * not answer.
   */
  async sign(options: CommitteeSignOptions): Promise<CommitteeSignature> {
    expectAbortable(options, [...SIGN_OPTIONS, ...REQUEST_OPTIONS]);
    const { scheme, suite, header, messages, hidden } = options;
    const call = new Call(followerOf(this), options);
    // All attempts share the blinding, so that issuers charge for the call once.
    const blinding = crypto.getRandomValues(new Uint8Array(SEED_BYTES));
    // Copies, since the caller may reuse its bytes while attempts go on.
    const order = {
      scheme: expectScheme(scheme),
      suite: expectSuite(suite),
      header: new Uint8Array(expectHeader(header)),
      hidden: optionalPositions(hidden, 'hidden'),
      messages: expectMessages(messages).map((message) => new Uint8Array(message)),
      blinding,
    };
    try {
      const { result: signature, signers } = await issue(call, {
        masked: expectFlag(options.hideSignature, 'hideSignature'),
        begin: (to) => credentials.call('rawRequest', call.issuers.committee.id, order, to),
        finish: (pending, replies) => credentials.call('rawFinish', pending, replies),
      });
      const publicKey = fromHex(call.issuers.file.keys[order.scheme].publicKey);
      return { signature, publicKey, signers };
    } finally {
      for (const secret of [...order.messages, blinding]) secret.fill(0);
    }
  }

  /**
   * Evaluates the committee's verifiable random function on an input that no issuer sees. An
   * issuer that does not answer is left out, but a wrong result is never tried again: a signer can
   * make the result wrong unless the input is one that it has guessed, so it must not learn which.
   *
   * @throws `misbehaviour` for a wrong result, or as `sign` does.
   */
  async evaluate(options: EvaluateOptions): Promise<Evaluation> {
    expectAbortable(options, ['input', ...REQUEST_OPTIONS]);
    const call = new Call(followerOf(this), options);
    const input = new Uint8Array(expectInput(options.input));
    try {
      const { result, signers } = await issue(call, {
        masked: true,
        hidesOutcome: true,
        begin: (to) => credentials.call('evaluationRequest', call.issuers.committee.id, input, to),
        finish: (pending, replies) => credentials.call('evaluationFinish', pending, replies),
      });
      return { ...result, publicKey: fromHex(call.issuers.file.keys.vrf.publicKey), signers };
    } finally {
      input.fill(0);
    }
  }

  /** Closes the sockets. Requests in progress fail with `closed`. */
  close(): void {
    followerOf(this).close();
  }
}
