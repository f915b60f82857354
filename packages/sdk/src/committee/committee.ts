import { expectOptions } from '../runtime/bytes.js';
import { QuorateError } from '../runtime/errors.js';
import {
  encodeMessages,
  encodePositions,
  expectHeader,
  schemeCode,
  suiteCode,
  type Scheme,
  type Suite,
} from '../signatures/arguments.js';
import { credentials } from '../wasm/credentials.js';
import { Writer } from '../runtime/wire.js';
import type { Job } from './attempt.js';
import { copyInput, type EvaluateOptions, type Evaluation } from './evaluation.js';
import { encodeCommitteeFile, type CommitteeFile } from '../protocol/file.js';
import { Follower } from './follower.js';
import {
  expectFlag,
  expectListener,
  expectTimeout,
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
const SIGN_OPTIONS = [
  'scheme',
  'suite',
  'header',
  'messages',
  'hidden',
  'hideSignature',
  'token',
  'timeout',
  'onProgress',
];
const EVALUATE_OPTIONS = ['input', 'token', 'timeout', 'onProgress'];
const VRF_KEY = 2;
const OUTPUT_BYTES = 32;

const followers = new WeakMap<Committee, Follower>();

/** Jest's browser environment has no `structuredClone`. */
function copyOf(file: CommitteeFile): CommitteeFile {
  return JSON.parse(JSON.stringify(file)) as CommitteeFile;
}

/** What the rest of the SDK needs of a committee, and an app must not reach. */
export function followerOf(committee: Committee): Follower {
  const follower = followers.get(committee);
  if (follower) return follower;
  throw new QuorateError(
    'invalid-argument',
    'committee must be what Committee.connect() resolved to.',
  );
}

/** A wallet's connection to the issuers of one committee. It carries many requests at once. */
export class Committee {
  readonly #follower: Follower;
  #copy: CommitteeFile | undefined;

  private constructor(follower: Follower) {
    this.#follower = follower;
    followers.set(this, follower);
  }

  /** The newest committee file, checked. Issuers' numbers are those of this file. */
  get file(): CommitteeFile {
    const { file } = this.#follower;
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
    const { onUpdate, allowPlainWs } = expectOptions(options, 'options', CONNECT_OPTIONS);
    const timeout = expectTimeout(options.timeout);
    expectListener(onUpdate, 'onUpdate');
    const follower = await Follower.open(encodeCommitteeFile(file), {
      allowPlainWs: expectFlag(allowPlainWs, 'allowPlainWs'),
      onMove: (newer) => {
        // An app that fails to store the file loses nothing: the chain can be followed again.
        Promise.resolve(copyOf(newer))
          .then(onUpdate)
          .catch(() => undefined);
      },
    });
    try {
      await follower.run(timeout, (quorum, left) => quorum.connect(left));
    } catch (error) {
      follower.close();
      throw error;
    }
    return new Committee(follower);
  }

  /**
   * Has raw messages signed by any `threshold` issuers. If one is down, silent or wrong, another
   * set is tried.
   *
   * @throws `refused` with the `issuer` and its reason, or `no-quorum` with the `issuers` that did
   * not answer.
   */
  async sign(options: CommitteeSignOptions): Promise<CommitteeSignature> {
    const { scheme, suite, header, messages, hidden, hideSignature, token, timeout } =
      expectOptions(options, 'options', SIGN_OPTIONS);
    // All attempts share the blinding, so that issuers charge for the call once.
    const blinding = crypto.getRandomValues(new Uint8Array(32));
    const order = new Writer()
      .u8(schemeCode(scheme))
      .u8(suiteCode(suite))
      .bytes(expectHeader(header))
      .array(encodeMessages(messages))
      .array(encodePositions(hidden, 'hidden'))
      .array(blinding)
      .finish();
    try {
      const { result: signature, ...rest } = await this.#run(
        schemeCode(scheme),
        'rawRequest',
        order,
        {
          timeout: expectTimeout(timeout),
          token,
          onProgress: expectListener(options.onProgress, 'onProgress'),
          masked: expectFlag(hideSignature, 'hideSignature'),
          finish: (handle, replies) => credentials.call('rawFinish', handle, replies),
        },
      );
      return { signature, ...rest };
    } finally {
      order.fill(0);
      blinding.fill(0);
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
    const { token, timeout } = expectOptions(options, 'options', EVALUATE_OPTIONS);
    const input = copyInput(options.input);
    try {
      const { result, publicKey, signers } = await this.#run(VRF_KEY, 'evaluationRequest', input, {
        timeout: expectTimeout(timeout),
        token,
        onProgress: expectListener(options.onProgress, 'onProgress'),
        masked: true,
        once: true,
        finish: (handle, replies) => credentials.call('evaluationFinish', handle, replies),
      });
      return {
        output: result.slice(0, OUTPUT_BYTES),
        proof: result.slice(OUTPUT_BYTES),
        publicKey,
        signers,
      };
    } finally {
      input.fill(0);
    }
  }

  /** Closes the sockets. Requests in progress fail with `closed`. */
  close(): void {
    this.#follower.close();
  }

  #run(
    key: number,
    binding: 'rawRequest' | 'evaluationRequest',
    order: Uint8Array,
    job: Omit<Job<Uint8Array>, 'begin'>,
  ): Promise<{ result: Uint8Array; publicKey: Uint8Array; signers: number[] }> {
    return this.#follower.run(job.timeout, async (quorum, timeout) => {
      const publicKey = await credentials.call('committeeKey', quorum.handle, key);
      const begin = (route: Uint8Array): Promise<Uint8Array> =>
        credentials.call(binding, quorum.handle, order, route);
      return { publicKey, ...(await quorum.run({ ...job, timeout, begin })) };
    });
  }
}
