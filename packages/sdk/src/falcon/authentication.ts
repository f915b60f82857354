// The exchange of Figure 1 in the NTRU blind signature paper, with a Falcon signature as the answer.

import { expectAbortable, type AbortOptions } from '../runtime/abort.js';
import { expectOptions, optionalBytes } from '../runtime/bytes.js';
import { toBase64Url } from '../runtime/text.js';
import { expectLifetime, expectOrigin } from '../credential/query.js';
import { QuorateError } from '../runtime/errors.js';
import { memoryRequestStore, usingStore, type RequestStore } from '../verifier/request-store.js';
import { falconModule } from '../wasm/falcon.js';
import { field, expectMessage } from './arguments.js';
import {
  freshChallenge,
  nonceOf,
  responseOf,
  signatureOf,
  type Challenge,
  type ChallengeResponse,
} from './messages.js';

/** The options of `new Authenticator`. */
export interface AuthenticatorOptions {
  /** The verifier's own web origin, such as `'https://shop.example'`. */
  origin: string;
  /** Where open challenges are kept. Servers behind one origin must share it. */
  store?: RequestStore | undefined;
}

/** The options of `authenticator.createChallenge`. */
export interface CreateChallengeOptions extends AbortOptions {
  /** Seconds for which the challenge can be answered: 300 unless given, and at most 600. */
  expiresIn?: number | undefined;
}

/** The options of `respond`. */
export interface RespondOptions {
  secretKey: Uint8Array;
  /** As an object or JSON text. */
  challenge: Challenge | string;
  /** The verifier's web origin, as the browser or TLS vouches for it. Never the verifier's word. */
  origin: string;
  /** What the prover approves with this response, such as an order. Empty unless given. */
  message?: Uint8Array | undefined;
}

/** The options of `authenticator.authenticate`. */
export interface AuthenticateOptions extends AbortOptions {
  /** The key on record for the account, never one that came with the response. */
  publicKey: Uint8Array;
  /** The challenge that this session was given. */
  challenge: Challenge | string;
  response: ChallengeResponse | string;
  /** What the prover must have approved. Empty unless given. */
  message?: Uint8Array | undefined;
}

/**
 * Answers a challenge in a way that only the verifier at `origin` accepts.
 *
 * @throws `malformed`, `unsupported-version` or `invalid-key`.
 */
export async function respond(options: RespondOptions): Promise<ChallengeResponse> {
  const known = ['secretKey', 'challenge', 'origin', 'message'];
  const { secretKey, challenge, origin, message } = expectOptions(options, 'options', known);
  const signature = await falconModule.call(
    'respond',
    field(secretKey, 'secretKey'),
    expectOrigin(origin),
    nonceOf(challenge),
    approved(message),
  );
  return responseOf(signature);
}

/** The verifier's side: makes challenges, and accepts one response to each. */
export class Authenticator {
  readonly #origin: string;
  readonly #store: RequestStore;

  constructor(options: AuthenticatorOptions) {
    const known = ['origin', 'store'];
    const { origin, store = memoryRequestStore() } = expectOptions(options, 'options', known);
    this.#origin = expectOrigin(origin);
    this.#store = store;
  }

  /**
   * Makes a challenge that can be answered once.
   *
   * @throws `invalid-argument` or `storage-failed`.
   */
  async createChallenge(options: CreateChallengeOptions = {}): Promise<Challenge> {
    const { expiresIn = 300, signal } = expectAbortable(options, ['expiresIn']);
    expectLifetime(expiresIn);
    const challenge = freshChallenge();
    const [key, text] = [this.#key(nonceOf(challenge)), JSON.stringify(challenge)];
    const expires = Date.now() + expiresIn * 1000;
    await usingStore('challenges', signal, () => this.#store.add(key, text, expires));
    return challenge;
  }

  /**
   * Throws unless the holder of `publicKey` has answered an open challenge of this verifier, and
   * closes that challenge. A wrong response leaves it open, so that a stranger cannot spend it.
   *
   * @throws `invalid-signature`, `unknown-request`, `malformed`, `unsupported-version`,
   * `invalid-key` or `storage-failed`.
   */
  async authenticate(options: AuthenticateOptions): Promise<void> {
    const known = ['publicKey', 'challenge', 'response', 'message'];
    const { publicKey, challenge, response, message, signal } = expectAbortable(options, known);
    const nonce = nonceOf(challenge);
    const valid = await falconModule.call(
      'verifyResponse',
      field(publicKey, 'publicKey'),
      this.#origin,
      nonce,
      approved(message),
      signatureOf(response),
    );
    if (!valid) {
      const fault = `The response was not made with this key, for this challenge and message, and for ${this.#origin}. Refuse it.`;
      throw new QuorateError('invalid-signature', fault);
    }
    if (!(await usingStore('challenges', signal, () => this.#store.remove(this.#key(nonce))))) {
      const fault = 'The challenge has expired, is used, or was not made here. Make a new one.';
      throw new QuorateError('unknown-request', fault);
    }
  }

  /** The prefix keeps challenges apart from a `Verifier`'s requests in a shared store. */
  #key(nonce: Uint8Array): string {
    return `falcon ${this.#origin} ${toBase64Url(nonce)}`;
  }
}

function approved(message: unknown): Uint8Array {
  return expectMessage(optionalBytes(message, 'message'));
}
