import { toBase64Url, toHex } from '../runtime/text.js';
import type { CredentialDefinition } from '../credential/types.js';
import { QuorateError } from '../runtime/errors.js';
import { credentials } from '../wasm/credentials.js';
import { typesOf } from '../protocol/annex.js';
import {
  followChain,
  type AskCertificates,
  type CheckCertificate,
  type Epoch,
} from '../protocol/chain.js';
import type { Connection } from './connection.js';
import { decodeCommitteeFile, type CommitteeFile } from '../protocol/file.js';
import { Quorum } from './quorum.js';

interface FollowerOptions {
  allowPlainWs: boolean;
  onMove(file: CommitteeFile): void;
}

/**
 * Keeps to a committee's newest epoch. Every issuer that claims a later one is asked for its chain
 * at once, so that none holds up another.
 */
export class Follower {
  /** By type, as the first epoch that we entered had it. */
  readonly firstDefinitions = new Map<string, CredentialDefinition>();
  #quorum: Quorum;
  /** The newest epoch, after its parent if we have seen that: the parent may have another child. */
  #known: Epoch[];
  /** Connections of earlier epochs that may still lead to a later one. */
  readonly #retired = new Set<Connection>();
  /** Honest issuers hand out the same certificates, so the fetches in progress share the checks. */
  readonly #checks = new Map<string, Promise<Uint8Array>>();
  readonly #fetches = new Set<Promise<unknown>>();
  #closed = false;

  private constructor(
    first: Epoch,
    handle: number,
    private readonly options: FollowerOptions,
  ) {
    this.#known = [first];
    this.#quorum = this.#enter(first, handle);
  }

  /** Checks the certificate, which is the root of trust. */
  static async open(certificate: Uint8Array, options: FollowerOptions): Promise<Follower> {
    const handle = await credentials.call('committeeOpen', certificate);
    const digest = toHex(await credentials.call('committeeDigest', handle));
    const { epoch, parent } = decodeCommitteeFile(certificate);
    return new Follower({ epoch, digest, parent, certificate }, handle, options);
  }

  get file(): CommitteeFile {
    return this.#quorum.file;
  }

  /** Runs `work` in the current epoch, and again with the time that is left if that epoch ends. */
  async run<T>(timeout: number, work: (quorum: Quorum, timeout: number) => Promise<T>): Promise<T> {
    const deadline = performance.now() + timeout;
    for (let left = timeout; left > 0; left = deadline - performance.now()) {
      const quorum = this.#quorum;
      try {
        return await work(quorum, left);
      } catch (error) {
        // Only work that the move cut short starts again. A verdict stands, above all a wrong result.
        const cutShort = error instanceof QuorateError && error.code === 'closed';
        if (!cutShort || quorum === this.#quorum) throw error;
      }
    }
    throw new QuorateError(
      'timeout',
      'The committee changed its epoch as time ran out. Try again.',
    );
  }

  close(): void {
    this.#closed = true;
    for (const connection of [...this.#quorum.retire(), ...this.#retired]) connection.close();
  }

  #enter(epoch: Epoch, handle: number): Quorum {
    const quorum = new Quorum(handle, {
      epoch,
      allowPlainWs: this.options.allowPlainWs,
      follow: (claimed, ask) => this.#follow(claimed, ask),
      leads: () => [...this.#fetches, ...[...this.#retired].flatMap((c) => c.dialling ?? [])],
    });
    for (const each of typesOf(quorum.file))
      if (!this.firstDefinitions.has(each.type)) this.firstDefinitions.set(each.type, each);
    return quorum;
  }

  async #follow(claimed: number, ask: AskCertificates): Promise<void> {
    if (claimed <= this.file.epoch) return;
    const fetch = this.#fetch(ask);
    const ended = fetch
      .catch(() => undefined)
      .then(() => {
        this.#fetches.delete(ended);
        if (this.#fetches.size === 0) this.#checks.clear();
      });
    this.#fetches.add(ended);
    return fetch;
  }

  async #fetch(ask: AskCertificates): Promise<void> {
    const known = this.#known;
    const found = await followChain(known, ask, this.#check);
    const newest = found.at(-1);
    if (!newest) throw new QuorateError('invalid-committee', 'It has no later certificate.');
    const isNews = (): boolean => !this.#closed && newest.epoch > this.file.epoch;
    if (!isNews()) return;
    const handle = await credentials.call('committeeOpen', newest.certificate);
    if (!isNews()) return credentials.call('release', handle);

    const previous = this.#quorum;
    this.#known = [
      ...[...known, ...found].filter(({ digest }) => digest === newest.parent),
      newest,
    ];
    this.#quorum = this.#enter(newest, handle);
    for (const connection of previous.retire()) {
      this.#retired.add(connection);
      void connection.dialling?.then(() => this.#retired.delete(connection));
    }
    this.#quorum.dial();
    this.options.onMove(this.file);
  }

  readonly #check: CheckCertificate = (...certificates) => {
    const key = certificates.map((each) => each && toBase64Url(each)).join();
    const check = this.#checks.get(key) ?? credentials.call('certificateCheck', ...certificates);
    this.#checks.set(key, check);
    check.catch(() => this.#checks.delete(key));
    return check;
  };
}
