import pLimit from 'p-limit';

import type { CertificateFields } from '../generated/types.js';
import { toBase64Url, toHex } from '../runtime/text.js';
import { findDefinition } from '../credential/definition.js';
import type { CredentialDefinition } from '../credential/types.js';
import { QuorateError } from '../runtime/errors.js';
import { credentials } from '../wasm/credentials.js';
import { typesOf } from '../protocol/catalogue.js';
import { checkEpoch, followChain, type AskCertificates, type Epoch } from '../protocol/chain.js';
import type { Connection } from './connection.js';
import { decodeCommitteeFile, toCommitteeFile, type CommitteeFile } from '../protocol/file.js';
import { Handle } from './handle.js';
import { Issuers } from './issuers.js';

/** More requests than this are queued, so that a burst does not look like silent issuers. */
const MAX_RUNNING = 32;

interface FollowerOptions {
  allowPlainWs: boolean;
  onUpdate(file: CommitteeFile): void;
}

/**
 * Keeps to a committee's newest epoch. Every issuer that claims a later one is asked for its chain
 * at once, so that none holds up another.
 */
export class EpochFollower {
  /** By type: the newest version in the first epoch of ours that had the type. */
  readonly firstDefinitions = new Map<string, CredentialDefinition>();
  readonly queue = pLimit(MAX_RUNNING);
  /** Of the newest epoch. */
  issuers: Issuers;
  /** The newest epoch, after its parent if we have seen that: the parent may have another child. */
  #known: Epoch[];
  /** Connections of earlier epochs that may still lead to a later one. */
  readonly #retired = new Set<Connection>();
  /** Honest issuers hand out the same certificates, so the fetches in progress share the checks. */
  readonly #checks = new Map<string, Promise<Epoch>>();
  readonly #fetches = new Set<Promise<unknown>>();

  private constructor(
    first: Epoch,
    handle: Handle,
    file: CommitteeFile,
    private readonly options: FollowerOptions,
  ) {
    this.#known = [first];
    this.issuers = this.#enter(first, handle, file);
  }

  /** Checks the certificate, which is the root of trust. */
  static async open(fields: CertificateFields, options: FollowerOptions): Promise<EpochFollower> {
    const certificate = await credentials.call('certificateEncode', fields);
    const handle = new Handle(await credentials.call('committeeOpen', certificate));
    const digest = toHex(await credentials.call('committeeDigest', handle.id));
    const file = toCommitteeFile(fields);
    const { epoch, parent } = file;
    return new EpochFollower({ epoch, digest, parent, certificate }, handle, file, options);
  }

  /** Work in progress that may end in a later epoch. */
  pending(): Promise<unknown>[] {
    return [...this.#fetches, ...[...this.#retired].flatMap(({ dialling }) => dialling ?? [])];
  }

  close(): void {
    for (const connection of [...this.issuers.retire(), ...this.#retired]) connection.close();
  }

  #enter(epoch: Epoch, handle: Handle, file: CommitteeFile): Issuers {
    const issuers = new Issuers(handle, file, {
      epoch,
      allowPlainWs: this.options.allowPlainWs,
      follow: (claimed, ask) => this.#follow(claimed, ask),
    });
    const types = typesOf(file);
    for (const each of types)
      if (!this.firstDefinitions.has(each.type))
        this.firstDefinitions.set(each.type, findDefinition(types, each.type) ?? each);
    return issuers;
  }

  async #follow(claimed: number, ask: AskCertificates): Promise<void> {
    if (claimed <= this.issuers.file.epoch) return;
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
    const found = await followChain(known, ask, credentials, this.#checkOnce);
    const newest = found.at(-1);
    if (!newest) throw new QuorateError('invalid-committee', 'It has no later certificate.');
    const isNewer = (): boolean =>
      !this.issuers.isRetired && newest.epoch > this.issuers.file.epoch;
    if (!isNewer()) return;
    const file = await decodeCommitteeFile(credentials, newest.certificate);
    const handle = new Handle(await credentials.call('committeeOpen', newest.certificate));
    if (!isNewer()) return handle.release();

    const previous = this.issuers;
    this.#known = [
      ...[...known, ...found].filter(({ digest }) => digest === newest.parent),
      newest,
    ];
    this.issuers = this.#enter(newest, handle, file);
    for (const connection of previous.retire()) {
      this.#retired.add(connection);
      void connection.dialling?.then(() => this.#retired.delete(connection));
    }
    for (const connection of this.issuers.connections) connection.dial();
    this.options.onUpdate(this.issuers.file);
  }

  readonly #checkOnce: typeof checkEpoch = (wasm, certificate, parent) => {
    const before = parent ? [parent.certificate, ...(parent.ancestors ?? [])] : [];
    const key = [certificate, ...before].map(toBase64Url).join();
    const check = this.#checks.get(key) ?? checkEpoch(wasm, certificate, parent);
    this.#checks.set(key, check);
    check.catch(() => this.#checks.delete(key));
    return check;
  };
}
