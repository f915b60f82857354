import { randomUUID } from 'node:crypto';

import type { CommitteeFile } from '@quorate/sdk';
import { say, UsageError } from '@quorate/sdk/internal/node';
import { findDefinition, typesOf } from '@quorate/sdk/internal/protocol';
import { toHex } from '@quorate/sdk/internal/runtime';

import { checkProposal, type Plan } from '../../ceremony/proposal.js';
import { withRevocable } from '../../ceremony/revocable.js';
import { expectAffirmed } from '../../ceremony/w3c.js';
import { invalid } from '../../errors.js';
import { ancestorsIn } from '../../member/history.js';
import { cardOf } from '../../member/identity.js';
import { expectSignIn, hasSignIn } from '../../policy/scope.js';
import { numberAmong, type IssuerCard } from '../../types/card.js';
import type { Proposal } from '../../types/ceremony.js';
import { isUnderWay, type Order } from '../../types/order.js';
import { refuseAmbiguous } from '../config/ambiguities.js';
import type { Config } from '../config/config.js';
import { configuredMarks, marksBeyond } from '../config/marks.js';
import { policyIfAny } from '../config/policy.js';
import { configuredProviders, differingProviders } from '../config/providers.js';
import { committeeOf, withStore } from '../config/storage.js';
import { inFile } from '../io/files.js';
import { warn } from '../io/terminal.js';
import { parseFingerprint, readProposal } from '../proposals/proposal-file.js';
import { addressesOf, differingTypes, proposalWarnings, summarise } from '../proposals/summary.js';

export async function approve(
  config: Config,
  path: string,
  {
    fingerprint: typed,
    neverSignedRaw = false,
  }: { fingerprint?: string; neverSignedRaw?: boolean },
): Promise<void> {
  const expected = typed === undefined ? undefined : parseFingerprint(typed);
  const plan = await readProposal(path);
  const { proposal, fingerprint } = plan;
  // The file's own fingerprint is never shown here, lest it be copied instead of confirmed.
  if (expected !== undefined && expected !== fingerprint) {
    throw invalid(
      `${path} does not have that fingerprint, so it is not approved. Check the digits, and get the file again from its proposer.`,
    );
  }

  await withStore(config, async (store) => {
    const self = await cardOf(store, config);
    say(...(await summarise(proposal, self)));
    (await proposalWarnings(proposal)).forEach(warn);
    checkParent(proposal, await committeeOf(store));
    checkPlace(plan, self, config);
    const differing = differingTypes(config.credentials, proposal.credentials);
    if (differing.length > 0) {
      throw invalid(
        `The proposal and ${config.path} differ in the definition of ${differing.join(', ')}. If you agree with the proposal, make credentials match it.`,
      );
    }
    refuseAmbiguous(config.ambiguities, proposal.parent);
    if (numberAmong(proposal.issuers, self) > 0) await checkRevocable(proposal, config);
    await checkMarked(proposal, self, config);
    await checkSameProviders(proposal, config);
    await expectAffirmed(proposal, {
      store,
      hasRawSigning: Boolean(config.rawSigning),
      affirms: neverSignedRaw,
      option: '--never-signed-raw',
    });
    if (proposal.parent) {
      const ancestors = await ancestorsIn(store)(proposal.parent, config.credentials);
      await checkProposal(proposal, ancestors);
    }
    if (expected === undefined) {
      throw new UsageError(
        'Nothing is approved yet. Confirm the fingerprint with the other operators, and pass it as --fingerprint.',
      );
    }

    const kind = proposal.parent ? 'reshare' : 'keygen';
    const approval: Order = { id: randomUUID(), kind, proposal, fingerprint, state: 'approved' };
    const stored = await store.updateOrder((old) => (isUnderWay(old) ? old : approval));
    if (stored?.fingerprint !== fingerprint)
      throw invalid('Another ceremony is in progress. Wait for it, or run "quorate withdraw".');
    say(`Approved. Run "quorate ${kind}" at about the same time as the other participants.`);
  });
}

export function withdraw(config: Config): Promise<void> {
  return withStore(config, async (store) => {
    let old: Order | undefined;
    await store.updateOrder((order) => ((old = order)?.state === 'done' ? order : undefined));
    if (!old || old.state === 'done') return say('There is nothing to withdraw.');
    say(`Withdrew from the ${old.kind}.`);
    if (old.progress?.stage === 'acknowledging')
      warn('This node may have signed the result already, so the others may yet complete it.');
  });
}

async function checkRevocable(
  { credentials = [], parent }: Proposal,
  config: Config,
): Promise<void> {
  const policy = await policyIfAny(config);
  await inFile(config.path, () => expectSignIn(policy, credentials));
  const expected = withRevocable(config.credentials, typesOf(parent ?? {}), hasSignIn(policy));
  for (const { type, revocable } of expected) {
    if (revocable && !findDefinition(credentials, type)?.revocable)
      warn(
        `Cards of ${type} could never be revoked. If they should be, have a node with a sign-in policy propose.`,
      );
  }
}

async function checkMarked(proposal: Proposal, self: IssuerCard, config: Config): Promise<void> {
  const issuer = numberAmong(proposal.issuers, self);
  if (issuer === 0) return;
  const unmarked = marksBeyond(await configuredMarks(config, issuer), proposal);
  if (unmarked.length === 0) return;
  throw invalid(
    `This node leaves ${unmarked.join(', ')} unchecked, and the proposal does not tell verifiers so. Run "quorate propose" here, or have the proposer add that to selfAsserted.`,
  );
}

/** A provider that nobody has configured would be a false login, slipped in by the proposer. */
async function checkSameProviders({ providers, parent }: Proposal, config: Config): Promise<void> {
  const expected = (await configuredProviders(config)) ?? parent?.providers;
  const differing = differingProviders(expected, providers);
  if (differing.length === 0) return;
  throw invalid(
    `The proposal and ${config.path} differ in the provider ${differing.join(', ')}. If you agree with the proposal, make policy.oidc.providers match it.`,
  );
}

function checkParent({ parent }: Proposal, current: CommitteeFile | undefined): void {
  if (!current) return;
  if (!parent) throw invalid('The proposal is for a new committee, and this node already has one.');
  if (parent.keys.bbs.publicKey !== current.keys.bbs.publicKey)
    throw invalid("The proposal is for another committee than this node's.");
  if (parent.epoch < current.epoch) {
    throw invalid(
      `The proposal builds on epoch ${parent.epoch}, and the committee is in epoch ${current.epoch}. Ask for a new proposal.`,
    );
  }
}

function checkPlace({ proposal, participants }: Plan, self: IssuerCard, config: Config): void {
  const member = proposal.issuers[numberAmong(proposal.issuers, self) - 1];
  if (!participants.some(({ identity }) => toHex(identity) === self.identity)) {
    throw invalid(
      member
        ? 'The proposal has a card of this node from another epoch. Let the node catch up, or send its proposer the output of "quorate card".'
        : 'The proposal has no part for this node, as a member or a dealer. If it should, send its proposer the output of "quorate card".',
    );
  }
  if (member && addressesOf(member) !== addressesOf(self)) {
    throw invalid(
      `The proposal has this node at ${addressesOf(member)}, and ${config.path} at ${addressesOf(self)}. Send its proposer the output of "quorate card".`,
    );
  }
}
