import { setTimeout as sleep } from 'node:timers/promises';

import type { CommitteeFile } from '@quorate/sdk';
import { checkEpoch, type Epoch } from '@quorate/sdk/internal/protocol';
import { QuorateError, toHex } from '@quorate/sdk/internal/runtime';

import { unlessAborted } from '../abort.js';
import type { NodeContext } from '../context.js';
import { ceremonyFailed, invalid } from '../errors.js';
import type { Backups } from '../member/backups.js';
import type { CatchUp } from '../member/catch-up.js';
import type { EpochTracker } from '../member/epoch-tracker.js';
import { ancestorsIn, epochOf } from '../member/history.js';
import { withSecrets } from '../member/identity.js';
import { Mesh } from '../mesh/mesh.js';
import { keepOrdersOf } from '../store/revocations.js';
import type { Share } from '../store/types.js';
import { signingKey } from '../types/card.js';
import type { CeremonyProgress, Proposal } from '../types/ceremony.js';
import type { Order } from '../types/order.js';
import { expectFitToDeal, Handover, termsOfHandover } from './handover.js';
import { checkProposal, planRefresh, type Plan } from './proposal.js';
import { runRounds } from './rounds.js';

export const DEFAULT_TIMEOUT = 120_000;
/**
 * How far above its own a node lets others push the epoch's number. It grows with each failed
 * attempt, so that members whom a cheater has driven apart meet again, but only an operator's
 * order lifts the cap.
 */
const EPOCH_STEP = 16;
const AUTOMATIC_CAP = 256;

/** The parts of a node that ceremonies work with. */
export interface CeremonyContext {
  node: NodeContext;
  tracker: EpochTracker;
  catchUp: CatchUp;
  backups: Backups;
}

/** One try at an order: checks its plan, runs the rounds on a mesh of its own, and adopts the result. */
export class Attempt {
  /** The latest stage. */
  progress: CeremonyProgress | undefined;
  mesh: Mesh | undefined;
  readonly #cancelled = new AbortController();
  /** Aborts with a `QuorateError`. */
  readonly signal = this.#cancelled.signal;

  constructor(
    private readonly context: CeremonyContext,
    public order: Order,
  ) {}

  cancel(reason: QuorateError): void {
    this.#cancelled.abort(reason);
  }

  /** `countAttempt` gives this one's number in the epoch, once its plan has passed the checks. */
  async run(
    countAttempt: () => number,
    onProgress: (progress: CeremonyProgress) => void,
  ): Promise<void> {
    const { node, tracker } = this.context;
    const { order, signal } = this;
    const { instance, store } = node;
    const deadline = order.deadline ?? Date.now() + DEFAULT_TIMEOUT;
    const plan = await (order.proposal
      ? checkProposal(order.proposal)
      : planRefresh(this.#fileToRefresh()));
    const parent = await this.#parentOf(plan, deadline);
    const self = this.#numberIn(plan);
    if (order.proposal) await this.#checkHistory(order.proposal);
    const terms = await termsOfHandover(plan);
    if (terms) await expectFitToDeal(store, terms, self);
    const { shares } = await store.summary();
    const key = plan.proposal.parent?.keys.bbs.publicKey ?? '';
    if (!tracker.head) await store.write((sql) => keepOrdersOf(sql, key));
    const step = EPOCH_STEP * countAttempt();

    // A certificate that arrives while we wait for the others means that they will not come.
    const cancelIfOutdated = (): void => {
      if (this.progress?.stage !== 'greeting' || tracker.head?.digest === parent?.digest) return;
      this.cancel(ceremonyFailed('The committee has moved to another epoch meanwhile.'));
    };
    tracker.on('changed', cancelIfOutdated);
    const certificate = await withSecrets(store, parent?.digest, async (secrets) => {
      const identity = instance.call('identityOpen', secrets.seed, secrets.share);
      try {
        const roster = plan.participants;
        const mesh = (this.mesh = new Mesh({ instance, identity, roster, self, path: 'ceremony' }));
        const context = { ...node, mesh, self, deadline };
        const handover =
          parent && terms && new Handover(terms, { ...context, committee: parent.digest });
        return await runRounds({
          thread: node.firstThread,
          mesh,
          kind: order.kind,
          plan,
          self,
          secrets,
          signal,
          onProgress,
          highest: Math.max(0, ...shares.map(({ epoch }) => epoch)),
          tolerance: order.automatic ? Math.min(step, AUTOMATIC_CAP) : AUTOMATIC_CAP + step,
          timeout: Math.max(1, deadline - Date.now()),
          keep: (share) => this.#keep(share, handover, deadline),
        });
      } finally {
        this.mesh?.close();
        this.mesh = undefined;
        instance.call('release', identity);
      }
    }).finally(() => tracker.off('changed', cancelIfOutdated));

    const epoch = await checkEpoch(node.firstThread, certificate, parent);
    await store.adopt(parent && !tracker.head ? [parent, epoch] : [epoch]);
    await tracker.sync();
  }

  /** Once the others have our acknowledgement they erase their old shares, and ours is useless. */
  async #keep(share: Share, handover: Handover | undefined, deadline: number): Promise<void> {
    const { context, signal } = this;
    // A dealer that leaves stores only the epoch's number.
    const isLeaving = share.secret.length === 0;
    if (!isLeaving && handover) await unlessAborted(signal, () => handover.receive(signal));
    await context.node.store.addShare(share);
    if (isLeaving) return;
    const late = AbortSignal.timeout(Math.max(1, Math.ceil(deadline - Date.now())));
    await context.backups.write(AbortSignal.any([signal, late])).catch((error: unknown) => {
      if (error instanceof QuorateError) throw error;
      const message =
        'The ceremony ended before the new share was in storage.backup. Check its disk, and start again.';
      throw ceremonyFailed(message, { cause: error });
    });
  }

  #fileToRefresh(): CommitteeFile {
    const { signer, file } = this.context.tracker;
    if (!signer || !file) throw invalid('This node holds no share to refresh.');
    const banned = signer.links.find(({ state }) => state === 'banned');
    if (!banned) return file;
    throw invalid(
      `A refresh needs every member, and issuer ${banned.issuer} is banned. Lift the ban, or reshare without it.`,
    );
  }

  /** The plan's parent, once it is this node's newest epoch. */
  async #parentOf({ proposal }: Plan, deadline: number): Promise<Epoch | undefined> {
    const { node, tracker, catchUp } = this.context;
    if (!proposal.parent) {
      if (tracker.head) throw invalid('This issuer already has keys.');
      return undefined;
    }
    const parent = await epochOf(node.firstThread, proposal.parent);
    if (tracker.file && tracker.file.keys.bbs.publicKey !== proposal.parent.keys.bbs.publicKey) {
      throw invalid(
        'The proposal is for another committee than the one that this node belongs to.',
      );
    }
    while (tracker.head && tracker.head.epoch < parent.epoch && Date.now() < deadline) {
      await unlessAborted(this.signal, () => catchUp.run().then(() => sleep(250)));
    }
    if (!tracker.head || tracker.head.digest === parent.digest) return parent;
    throw invalid(
      `The proposal builds on epoch ${parent.epoch}, but this node is in epoch ${tracker.head.epoch}. Propose again from the current committee file.`,
    );
  }

  async #checkHistory(proposal: Proposal): Promise<void> {
    const { node } = this.context;
    if (!proposal.parent) return;
    const find = ancestorsIn(node.store, { check: node.firstThread, signal: this.signal });
    const ancestors = await find(proposal.parent, proposal.credentials ?? []);
    if (ancestors.length > 0) await checkProposal(proposal, ancestors);
  }

  #numberIn({ participants }: Plan): number {
    const { identity } = this.context.tracker;
    const listed = participants.map((participant) => toHex(participant.identity));
    if (listed.includes(identity)) return 1 + listed.indexOf(identity);
    throw invalid(
      listed.map(signingKey).includes(signingKey(identity))
        ? "The proposal lists an out-of-date card of this node. Propose again with the node's current card."
        : "The proposal lacks this node's card.",
    );
  }
}
