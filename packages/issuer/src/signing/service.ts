import type { CredentialDefinition } from '@quorate/sdk';
import { MAX_ISSUERS, packMessages, QuorateError, Reader, readStep } from '@quorate/sdk/internal';

import type { Engine } from '../engine.js';
import type { Policy } from '../policy.js';
import { decide, signIn } from './decide.js';
import type { Exchange, Exchanges } from './exchange.js';
import { KINDS, readView, type Envelope } from './view.js';

/** The longest that a session waits for the policy and the peers, whatever the wallet asks. */
const MAX_PATIENCE = 60_000;
const MAX_SESSIONS = 1024;

export interface Rules {
  /** Decides on each request. Without one, every request is accepted. */
  policy?: Policy | undefined;
  /** Whether `committee.sign` may have raw messages signed. Off by default. */
  rawSigning?: boolean | undefined;
  /** Whether `committee.evaluate` is served. Off by default: unmetered, it undoes private tags. */
  evaluation?: boolean | undefined;
}

export interface SigningParts {
  engine: Engine;
  /** The handle of the Rust signer. */
  signer: number;
  issuer: number;
  exchanges: Exchanges;
  rules: Rules;
  definitions: readonly CredentialDefinition[];
  /** Sees each failure before the peers or the wallet can. */
  onFailure: (error: unknown) => void;
}

/** Gives a greeting's handle, which spends it. It is called only for an authorised request. */
type TakeGreeting = () => number;

export function unixTime(): number {
  return Math.floor(Date.now() / 1000);
}

/** Takes each request through admission, the policy and both exchanges to its reply. */
export class SigningService {
  #sessions = 0;

  constructor(private readonly parts: SigningParts) {}

  /** `gone` aborts when the wallet no longer listens. */
  async answer(
    request: Uint8Array,
    patience: number,
    gone: AbortSignal,
    greeting?: TakeGreeting,
  ): Promise<Uint8Array> {
    const { issuer, exchanges, onFailure } = this.parts;
    if (this.#sessions >= MAX_SESSIONS) throw new QuorateError('busy', 'it is busy.');
    const { digest, kind, signers, token, handle } = Reader.whole(
      this.#admit(request),
      (reader) => ({
        digest: reader.array(32),
        kind: KINDS[reader.u8()] as Envelope['kind'],
        signers: reader.list(MAX_ISSUERS, () => reader.u32()),
        token: reader.text() || undefined,
        handle: reader.u32(),
      }),
    );
    const peers = signers.filter((number) => number !== issuer);
    const session = new Session(this.parts, handle, greeting);
    this.#sessions++;
    try {
      return await exchanges.run(digest, peers, async (exchange) => {
        const leave = (): void => exchange.fail(gone.reason as QuorateError);
        const expire = (): void => exchange.fail(session.lateness(exchange));
        const timer = setTimeout(expire, Math.min(patience, MAX_PATIENCE));
        gone.addEventListener('abort', leave);
        try {
          return await session.run({ kind, issuer, signers, token }, exchange);
        } catch (error) {
          onFailure(error);
          throw error;
        } finally {
          clearTimeout(timer);
          gone.removeEventListener('abort', leave);
        }
      });
    } finally {
      this.#sessions--;
      session.erase();
    }
  }

  #admit(request: Uint8Array): Uint8Array {
    const { engine, signer, onFailure } = this.parts;
    try {
      return engine.call('requestAdmit', signer, request, unixTime());
    } catch (error) {
      onFailure(error);
      throw error;
    }
  }
}

class Session {
  #authorised = false;

  constructor(
    private readonly parts: SigningParts,
    private handle: number,
    private readonly greeting: TakeGreeting | undefined,
  ) {}

  async run(
    envelope: Omit<Envelope, 'account' | 'claims'>,
    exchange: Exchange,
  ): Promise<Uint8Array> {
    const { engine, signer, issuer, rules, definitions } = this.parts;
    const { signal } = exchange;
    if (envelope.kind === 'messages' && !rules.rawSigning) {
      throw new QuorateError('refused', 'it does not sign raw messages.');
    }
    if (envelope.kind === 'evaluation' && !rules.evaluation) {
      throw new QuorateError('refused', 'it does not evaluate the VRF.');
    }
    const caller = await unlessAborted(signal, () => signIn(rules.policy, envelope.token, issuer));
    const checked = engine.call('requestCheck', signer, this.handle, caller.account, unixTime());
    const view = Reader.whole(checked, (reader) => {
      this.handle = reader.u32();
      return readView(reader, { ...envelope, ...caller }, definitions);
    });
    await unlessAborted(signal, () => decide(rules.policy, view));
    this.#authorised = true;

    const swap = async (packed: Uint8Array): Promise<Uint8Array> => {
      const { handle, messages } = readStep(packed);
      this.handle = handle;
      return packMessages(await exchange.swap(messages));
    };
    const greeting = this.greeting?.();
    const first = await swap(
      engine.call('sessionStart', signer, this.handle, greeting, unixTime()),
    );
    const second = await swap(engine.call('sessionOpen', signer, this.handle, first));
    return engine.call('sessionFinish', signer, this.handle, second);
  }

  lateness({ late }: Exchange): QuorateError {
    if (!this.#authorised) return new QuorateError('timeout', 'its policy took too long.');
    return new QuorateError('timeout', `no word from issuer ${late.join(', ')}.`, {
      issuers: late,
    });
  }

  erase(): void {
    this.parts.engine.call('release', this.handle);
  }
}

export function unlessAborted<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  signal.throwIfAborted();
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason as QuorateError);
    signal.addEventListener('abort', abort);
    work()
      .then(resolve, reject)
      .finally(() => signal.removeEventListener('abort', abort));
  });
}
