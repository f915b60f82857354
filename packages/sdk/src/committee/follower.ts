import pLimit from 'p-limit';

import type { CertificateFields } from '../generated/types.js';
import { toHex } from '../runtime/text.js';
import { findDefinition } from '../credential/definition.js';
import type { CredentialDefinition } from '../credential/types.js';
import { credentials } from '../wasm/credentials.js';
import { typesOf } from '../protocol/catalogue.js';
import type { AskCertificates, Epoch } from '../protocol/chain.js';
import type { Connection } from './connection.js';
import { decodeCommitteeFile, toCommitteeFile, type CommitteeFile } from '../protocol/file.js';
import { Handle } from './handle.js';
import { History, historyOf, type Claim } from './history.js';
import { Issuers } from './issuers.js';

/** More requests than this are queued, so that a burst does not look like silent issuers. */
const MAX_RUNNING = 32;

interface FollowerOptions {
  allowPlainWs: boolean;
  fromFile: boolean;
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
  readonly #history: History;
  readonly #fetches = new Set<Promise<unknown>>();

  private constructor(
    first: Epoch,
    handle: Handle,
    readonly firstFile: CommitteeFile,
    private readonly options: FollowerOptions,
  ) {
    this.#known = [first];
    this.#history = options.fromFile ? new History() : historyOf(first.digest);
    this.issuers = this.#enter(first, handle, firstFile);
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

  async #follow(claimed: Claim, ask: AskCertificates): Promise<void> {
    if (claimed.epoch <= this.issuers.file.epoch) return;
    const fetch = this.#fetch(claimed, ask);
    const ended: Promise<unknown> = fetch
      .catch(() => undefined)
      .then(() => this.#fetches.delete(ended));
    this.#fetches.add(ended);
    return fetch;
  }

  async #fetch(claimed: Claim, ask: AskCertificates): Promise<void> {
    const known = await this.#history.follow(this.#known, claimed, ask);
    const newest = known.at(-1) as Epoch;
    const isNewer = (): boolean =>
      !this.issuers.isRetired && newest.epoch > this.issuers.file.epoch;
    if (!isNewer()) return;
    const file = await decodeCommitteeFile(credentials, newest.certificate);
    const handle = new Handle(await credentials.call('committeeOpen', newest.certificate));
    if (!isNewer()) return handle.release();

    const previous = this.issuers;
    this.#known = known;
    this.issuers = this.#enter(newest, handle, file);
    for (const connection of previous.retire()) {
      this.#retired.add(connection);
      void connection.dialling?.then(() => this.#retired.delete(connection));
    }
    for (const connection of this.issuers.connections) connection.dial();
    this.options.onUpdate(this.issuers.file);
  }
}
