import type { AbortOptions, CommitteeFile } from '@quorate/sdk';
import { abortable, expectAbortable, expectOptions } from '@quorate/sdk/internal/runtime';

import type { IssuerNode } from './node.js';
import type { IssuerCard } from './types/card.js';
import type { CeremonyOptions, KeyGenerationOptions, ResharingOptions } from './types/ceremony.js';
import type { IssuerOptions } from './types/options.js';
import type { Approved, ResetOptions, Revocation, RevokeOptions } from './types/revocation.js';
import type { IssuerStatus } from './types/status.js';

/** One node of a committee. A call whose `signal` aborts rejects with `closed`. */
export class Issuer {
  readonly #node: IssuerNode;

  private constructor(node: IssuerNode) {
    this.#node = node;
  }

  /** Starts a node. With keys in its storage it serves at once, and otherwise after a ceremony. */
  static async listen(options: IssuerOptions): Promise<Issuer> {
    // Loaded here, so that importing this package for a policy alone stays cheap.
    const { IssuerNode } = await import('./node.js');
    return new Issuer(await IssuerNode.start(options ?? {}));
  }

  /** The card changes with each refresh or resharing. */
  get card(): IssuerCard {
    return this.#node.card;
  }

  /** The committee file of the newest epoch that the node knows. */
  get file(): CommitteeFile | undefined {
    return structuredClone(this.#node.tracker.file);
  }

  /** What the node is doing now, and whether it can issue. */
  status(): IssuerStatus {
    return this.#node.status();
  }

  /**
   * Generates the committee's keys with the other issuers, which must make the same call, and sets
   * up a link to each. No node ever holds a whole key.
   *
   * @throws `ceremony-failed`, naming who did not answer or cheated. It may then be called again.
   * `unsupported-version`, if one of them runs a newer release that this one cannot follow.
   */
  async generateKeys(options: KeyGenerationOptions): Promise<CommitteeFile> {
    return this.#node.ceremonies.generateKeys(options);
  }

  /**
   * Passes the keys on to new members, a new threshold, other types or more marks. Every new member
   * and every dealer must make the same call, which is its operator's approval. The public keys
   * stay, and so does the number of an attribute's owner, wherever it stands in `issuers`.
   *
   * @throws as `generateKeys` does. The old shares then stay in use.
   */
  async reshare(options: ResharingOptions): Promise<CommitteeFile> {
    return this.#node.ceremonies.reshare(options);
  }

  /**
   * Replaces every member's shares, so that stolen ones become worthless. One member calls this,
   * and the others join as their `refresh.join` and `storage.backup` allow.
   */
  async refresh(options: CeremonyOptions = {}): Promise<CommitteeFile> {
    return this.#node.ceremonies.refresh(options);
  }

  /**
   * Approves that an account loses its revocable cards, and gets no more cards. It resolves once the
   * approval is stored, and takes effect when `threshold` operators have given theirs.
   *
   * @throws `invalid-argument` if no type is revocable, or the account was revoked in the last 7 days.
   */
  async revoke(account: string, options: RevokeOptions = {}): Promise<Approved> {
    return this.#node.revocations.approve(account, true, options);
  }

  /**
   * The same for a lost phone: the old cards end, and the account may enrol any wallet at once. End
   * the lost phone's sign-in first.
   */
  async reset(account: string, options: ResetOptions = {}): Promise<Approved> {
    return this.#node.revocations.approve(account, false, options);
  }

  /** Takes back an approval that has not led to an order yet. Resolves to whether there was one. */
  async withdrawApproval(account: string, options: AbortOptions = {}): Promise<boolean> {
    return this.#node.revocations.withdraw(account, options);
  }

  /** The approvals that are waiting, and then the latest 1,000 orders, of one account or of all. */
  async revocations(
    options: { account?: string | undefined } & AbortOptions = {},
  ): Promise<Revocation[]> {
    return this.#node.revocations.list(options);
  }

  /**
   * After a restore or a week offline, lets the node sign although some member has not given it its
   * orders. Resolves to whether it was waiting for that.
   */
  async waiveMerge(options: AbortOptions = {}): Promise<boolean> {
    return this.#node.revocations.waiveMerge(options);
  }

  /**
   * Closes every socket and erases the secrets in memory. Requests in progress get `grace`
   * milliseconds to finish, and none unless given. `signal` ends that time early: the node still closes.
   */
  async close(
    options: { grace?: number | undefined; signal?: AbortSignal | undefined } = {},
  ): Promise<void> {
    const { grace, signal } = expectOptions(options, 'options', ['grace', 'signal']);
    // A signal that has aborted does not keep the node open.
    if (!signal?.aborted) expectAbortable({ signal });
    await abortable(this.#node.close(grace), signal).finally(() => this.#node.closeNow());
  }
}
