// Whether an account has enrolled another wallet, at members other than this one.

import { readBindings } from '../store/enrolments.js';
import { generationKey } from '../store/row-key.js';
import type { Store } from '../store/store.js';
import type { Binding } from '../store/types.js';
import { agreedBy, type Report } from './agreement.js';
import type { RecordsRpc } from './messages.js';

export interface Membership {
  /** This node's number. */
  issuer: number;
  size: number;
  threshold: number;
  /** Of an enrolment. */
  quorum: number;
}

export class Bindings {
  constructor(
    private readonly store: Store,
    private readonly peers: RecordsRpc,
    private readonly membership: Membership,
  ) {}

  /** Whether a valid certificate for this commitment is still the account's latest. */
  async isCurrent(account: string, generation: number, commitment: string): Promise<boolean> {
    const { issuer, size, threshold, quorum } = this.membership;
    const accounts = [generationKey(generation, account)];
    const [own] = await this.store.read((sql) => readBindings(sql, accounts, Date.now()));
    const isOwn = own?.commitment === commitment && !own.ended;
    // No later certificate could have been made without this node.
    if (isOwn && quorum === size) return true;
    const heard = await this.peers.askAll({ type: 'bindings', accounts });
    const live = [...heard, [issuer, own ? [own] : []] as const].flatMap(
      ([member, [binding]]): Report<Binding>[] =>
        binding && !binding.ended ? [[member, binding]] : [],
    );
    const groups = agreedBy(live, (binding) => binding.commitment);
    const support = groups.find(([first]) => first.commitment === commitment)?.length ?? 0;
    if (own && !isOwn) return support >= quorum;
    const rivals = groups.filter(([first]) => first.commitment !== commitment);
    return rivals.every(({ length }) => length < Math.max(threshold, support));
  }
}
