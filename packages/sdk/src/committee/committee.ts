import { expectOptions } from '../bytes.js';
import { QuorateError } from '../errors.js';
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
import { Writer } from '../wire.js';
import { copyInput, type EvaluateOptions, type Evaluation } from './evaluation.js';
import { decodeCommitteeFile, encodeCommitteeFile, type CommitteeFile } from './file.js';
import { expectFlag, expectTimeout, type ConnectOptions, type IssuanceOptions } from './options.js';
import { Quorum } from './quorum.js';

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

export interface CommitteeSignature {
  /** An ordinary signature of the scheme, already verified. */
  signature: Uint8Array;
  /** The scheme's key in the committee file. */
  publicKey: Uint8Array;
  /** The numbers of the issuers that made it. */
  signers: number[];
}

const SIGN_OPTIONS = [
  'scheme',
  'suite',
  'header',
  'messages',
  'hidden',
  'hideSignature',
  'token',
  'timeout',
];
const VRF_KEY = 2;
const OUTPUT_BYTES = 32;

/** What the rest of the SDK needs of a committee, and an app must not reach. */
export interface Session {
  file: CommitteeFile;
  handle: number;
  quorum: Quorum;
}

const sessions = new WeakMap<Committee, Session>();

export function sessionOf(committee: Committee): Session {
  const session = sessions.get(committee);
  if (session) return session;
  throw new QuorateError(
    'invalid-argument',
    'committee must be what Committee.connect() resolved to.',
  );
}

/** A wallet's connection to the issuers of one committee. It carries many requests at once. */
export class Committee {
  readonly #handle: number;
  readonly #quorum: Quorum;

  private constructor(
    /** The checked committee file. */
    readonly file: CommitteeFile,
    handle: number,
    digest: Uint8Array,
  ) {
    this.#handle = handle;
    this.#quorum = new Quorum(
      file.issuers.map(({ url }) => url),
      file.threshold,
      digest,
    );
    sessions.set(this, { file: structuredClone(file), handle, quorum: this.#quorum });
  }

  /**
   * Checks a committee file, given as an object or as JSON text, and resolves once enough of its
   * issuers answer. The file is the root of trust: ship it with the app.
   *
   * @throws `invalid-committee`, or `no-quorum` with the `issuers` that did not answer.
   */
  static async connect(
    file: CommitteeFile | string,
    options: ConnectOptions = {},
  ): Promise<Committee> {
    const timeout = expectTimeout(expectOptions(options, 'options', ['timeout']).timeout);
    const certificate = encodeCommitteeFile(file);
    const handle = await credentials.call('committeeOpen', certificate);
    const digest = await credentials.call('committeeDigest', handle);
    const committee = new Committee(decodeCommitteeFile(certificate), handle, digest);
    try {
      await committee.#quorum.connect(timeout);
    } catch (error) {
      committee.close();
      throw error;
    }
    return committee;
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
    const order = new Writer()
      .u8(schemeCode(scheme))
      .u8(suiteCode(suite))
      .bytes(expectHeader(header))
      .array(encodeMessages(messages))
      .array(encodePositions(hidden, 'hidden'))
      .finish();
    try {
      const publicKey = await credentials.call('committeeKey', this.#handle, schemeCode(scheme));
      const { result: signature, signers } = await this.#quorum.run({
        timeout: expectTimeout(timeout),
        token,
        masked: expectFlag(hideSignature, 'hideSignature'),
        begin: (route) => credentials.call('rawRequest', this.#handle, order, route),
        finish: (handle, replies) => credentials.call('rawFinish', handle, replies),
      });
      return { signature, publicKey, signers };
    } finally {
      order.fill(0);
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
    const { token, timeout } = expectOptions(options, 'options', ['input', 'token', 'timeout']);
    const input = copyInput(options.input);
    try {
      const publicKey = await credentials.call('committeeKey', this.#handle, VRF_KEY);
      const { result, signers } = await this.#quorum.run({
        timeout: expectTimeout(timeout),
        token,
        masked: true,
        once: true,
        begin: (route) => credentials.call('evaluationRequest', this.#handle, input, route),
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
    this.#quorum.close();
    credentials.call('release', this.#handle).catch(() => undefined);
  }
}
