// What the members of one epoch share of accounts: charges, bindings and audiences.

import type { CommitteeFile } from '@quorate/sdk';

import type { NodeContext } from '../context.js';
import type { Channel } from '../mesh/channel.js';
import type { Mesh } from '../mesh/mesh.js';
import { PeerRpc, type RpcHandler } from '../mesh/peer-rpc.js';
import { readBindings } from '../store/enrolments.js';
import { Audiences } from './audiences.js';
import { Bindings, type Membership } from './bindings.js';
import { RECORDS } from './messages.js';
import { ownPending, sharedPending } from './pending.js';
import { Usage } from './usage.js';

export interface Records {
  usage: Usage;
  bindings: Bindings;
  audiences: Audiences;
  onLinkUp(channel: Channel): void;
}

export function shareRecords(
  node: NodeContext,
  file: CommitteeFile,
  membership: Membership,
  mesh: Mesh,
): Records {
  const { store, rules, onFailure } = node;
  const handler: RpcHandler<typeof RECORDS> = {
    async answer(question) {
      if (question.type === 'meter') return usage.answerMeter(question);
      if (question.type !== 'bindings') return undefined;
      return store.read((sql) => readBindings(sql, question.accounts.slice(0, 1), Date.now()));
    },
    async onNotice({ peer }, notice) {
      if (notice.type === 'audience') audiences.onNotice(peer, notice.digest);
      else await usage.onCharged(peer, notice.debit);
    },
  };
  const hasReplicas = !!file.issuers[membership.issuer - 1]?.replicas?.length;
  const peers = new PeerRpc(mesh, RECORDS, handler, onFailure);
  const pending = hasReplicas ? sharedPending(store, onFailure) : ownPending();
  const usage = new Usage(store, peers, pending, file.threshold);
  const audiences = new Audiences(rules.policy, membership);
  const onLinkUp = (channel: Channel): void => {
    usage.recount();
    peers.notify(channel, { type: 'audience', digest: audiences.digest });
  };
  return { usage, bindings: new Bindings(store, peers, membership), audiences, onLinkUp };
}
