// Tells the peers what this node's operator has approved, and hears the same from them.

import type { Channel } from '../mesh/channel.js';
import { PAGE, type ApprovalChange, type RevocationRpc } from '../revocation/messages.js';
import { idOf, MAX_APPROVALS, MAX_SHOWN } from '../revocation/operator.js';
import type { Approval, PeerApproval } from '../store/types.js';

type ById = Map<string, Approval>;

export class Approvals {
  #own: ById = new Map();
  readonly #told = new WeakMap<Channel, ById>();
  /** They end with the channel, and come again with the next. */
  readonly #heard = new WeakMap<Channel, ById>();
  /** Rises with each notice. */
  changes = 0;

  constructor(private readonly peers: RevocationRpc) {}

  get own(): Approval[] {
    return [...this.#own.values()];
  }

  set own(approvals: readonly Approval[]) {
    this.#own = new Map(
      approvals.map(({ account, generation, bar }) => [
        idOf({ account, generation, bar }),
        { account, generation, bar },
      ]),
    );
  }

  /** Sends each peer what has changed since it was last told. */
  announce(): void {
    for (const channel of this.peers.channels) {
      const told = this.#told.get(channel) ?? new Map<string, Approval>();
      if (told === this.#own) continue;
      const missing = (from: ById, other: ById, isWithdrawn: boolean): ApprovalChange[] =>
        [...from].flatMap(([id, each]) => (other.has(id) ? [] : { ...each, isWithdrawn }));
      const changes = [...missing(told, this.#own, true), ...missing(this.#own, told, false)];
      for (let start = 0; start < changes.length; start += PAGE)
        this.peers.notify(channel, {
          type: 'approvals',
          approvals: changes.slice(start, start + PAGE),
        });
      this.#told.set(channel, this.#own);
    }
  }

  onNotice(channel: Channel, changes: readonly ApprovalChange[]): void {
    const heard = this.#heard.get(channel) ?? new Map<string, Approval>();
    for (const { isWithdrawn, ...approval } of changes) {
      if (isWithdrawn) heard.delete(idOf(approval));
      else if (heard.size < MAX_APPROVALS) heard.set(idOf(approval), approval);
    }
    this.#heard.set(channel, heard);
    this.changes++;
  }

  /** To the peers that say they have approved it. */
  channelsFor(approval: Approval): Channel[] {
    const id = idOf(approval);
    return this.peers.channels.filter((channel) => this.#heard.get(channel)?.has(id));
  }

  /** For the operator to see. Each peer has its share of the room, so that none can hide another's. */
  summary(): PeerApproval[] {
    const { channels } = this.peers;
    const some = channels.flatMap((channel) =>
      [...(this.#heard.get(channel) ?? [])].slice(0, Math.ceil(MAX_SHOWN / channels.length)),
    );
    return [...new Map(some).values()].map((approval) => ({
      ...approval,
      issuers: [...new Set(this.channelsFor(approval).map(({ peer }) => peer))],
    }));
  }
}
