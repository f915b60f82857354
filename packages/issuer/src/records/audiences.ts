// A bearer token that two issuers accept lets either of them act as its holder at the other. No
// node can see that in its own configuration, so each tells the others its audience.

import { QuorateError } from '@quorate/sdk/internal/runtime';

import { oidcTermsOf } from '../policy/terms.js';
import { rowKey } from '../store/row-key.js';
import type { Policy } from '../types/policy.js';
import type { Membership } from './bindings.js';

export class Audiences {
  /** What to tell the peers. */
  readonly digest: string | null;
  readonly #accepted: readonly string[];
  readonly #ofPeers = new Map<number, string | null>();
  readonly #heedsPeers: boolean;
  readonly #heard = new Set<number>();

  constructor(
    policy: Policy,
    private readonly membership: Membership,
  ) {
    const { issuer, size } = membership;
    const digestsOf = (number: number): string[] => {
      try {
        return (oidcTermsOf(policy)?.audiences(number) ?? []).map((audience) => rowKey(audience));
      } catch {
        // The policy need not know the others' audiences. If it lacks its own, signIn says so.
        return [];
      }
    };
    this.#accepted = digestsOf(issuer);
    this.digest = this.#accepted[0] ?? null;
    for (let peer = 1; peer <= size; peer++) {
      const [digest] = digestsOf(peer);
      if (peer !== issuer && digest && digest !== this.digest) this.#ofPeers.set(peer, digest);
    }
    // A policy that gives every issuer another audience needs nobody's word, and so no false word
    // can stop it.
    this.#heedsPeers = this.digest !== null && this.#ofPeers.size < size - 1;
  }

  onNotice(peer: number, digest: string | null): void {
    this.#heard.add(peer);
    if (this.#heedsPeers) this.#ofPeers.set(peer, digest);
  }

  /** Why this node enrols nobody, if it does not. */
  get refusal(): string | undefined {
    return this.#refusalFor([...this.#ofPeers.keys()]);
  }

  /** A peer's claim may be false, so it stops only the requests that this peer could spoil anyway. */
  expectUnshared(signers: readonly number[]): void {
    const reason = this.#refusalFor(signers);
    if (reason) throw new QuorateError('refused', reason);
  }

  /** For an enrolment, in which a token decides whose wallet gets the account. */
  expectOwn(): void {
    this.expectUnshared([...this.#ofPeers.keys()]);
    if (this.#heedsPeers && this.#heard.size < this.membership.quorum - 1)
      throw new QuorateError('unreachable', "it has yet to compare its audience with the others'.");
  }

  #refusalFor(peers: readonly number[]): string | undefined {
    const peer = peers.find((each) => this.#accepted.includes(this.#ofPeers.get(each) ?? ''));
    if (peer === undefined) return undefined;
    return `The policy accepts the audience of issuer ${peer}, which could therefore use a holder's token here. Each operator must have an audience of their own, such as "quorate-{issuer}", and none of the others' in otherAudiences.`;
  }
}
