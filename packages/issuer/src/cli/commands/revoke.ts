import { setTimeout as sleep } from 'node:timers/promises';

import type { CommitteeFile } from '@quorate/sdk';
import { say } from '@quorate/sdk/internal/node';

import { invalid } from '../../errors.js';
import { cardOf } from '../../member/identity.js';
import {
  approve,
  expectAccount,
  expectRevocable,
  isKnown,
  listRevocations,
  waiveMerge,
} from '../../revocation/operator.js';
import { removeApproval } from '../../store/revocations.js';
import type { Store } from '../../store/store.js';
import { numberAmong } from '../../types/card.js';
import type { Revocation } from '../../types/revocation.js';
import type { Config } from '../config/config.js';
import { requireCommittee, runningReplicas, withStore } from '../config/storage.js';
import { readingsOf, spell } from '../io/accounts.js';
import { sayJson, warn } from '../io/terminal.js';

/** How long the last operator waits to see the order done. */
const WAIT = 15_000;
const POLL = 100;

interface Flags {
  again?: boolean;
  lift?: boolean;
}

interface Member {
  store: Store;
  file: CommitteeFile;
  issuer: number;
}

export function revoke(config: Config, account: string, flags: Flags): Promise<void> {
  return asMember(config, (member) => order(member, account, true, flags));
}

export function reset(config: Config, account: string, flags: Flags): Promise<void> {
  return asMember(config, (member) => order(member, account, false, flags));
}

export function revocations(
  config: Config,
  spelling: string | undefined,
  { json }: { json?: boolean },
): Promise<void> {
  return asMember(config, async ({ store, file, issuer }) => {
    const account = spelling === undefined ? undefined : await accountOf(store, spelling);
    const all = await store.read((sql) => listRevocations(sql, issuer, account));
    if (json) return sayJson(all);
    if (all.length === 0)
      return say('Nothing has been revoked or reset, and no approval is waiting.');
    say(
      ...all.map((each) => `${each.kind.padEnd(8)}${spell(each.account)}  ${describe(each, file)}`),
    );
  });
}

export function withdrawApproval(config: Config, spelling: string): Promise<void> {
  return asMember(config, async ({ store }) => {
    for (const account of readingsOf(spelling)) {
      if (await store.write((sql) => removeApproval(sql, account)))
        return say(`Withdrew the approval for ${spell(account)}.`);
    }
    throw invalid(
      `No approval of yours for ${spelling} is waiting. "quorate revocations" shows those that are.`,
    );
  });
}

export function waive(config: Config): Promise<void> {
  return asMember(config, async ({ store }) => {
    if (!(await store.write(waiveMerge))) return say('This node is not waiting for anybody.');
    say(
      'This node now signs with the revocations that it has, and takes on any that it learns of.',
    );
    warn('If it lacks one, it may help to issue a card to a revoked account.');
  });
}

function asMember(config: Config, work: (member: Member) => Promise<void>): Promise<void> {
  return withStore(config, async (store) => {
    const file = expectRevocable(await requireCommittee(store));
    const issuer = numberAmong(file.issuers, await cardOf(store, config));
    if (issuer === 0) throw invalid('This node is a member no longer.');
    await work({ store, file, issuer });
  });
}

async function accountOf(store: Store, spelling: string): Promise<string> {
  const readings = readingsOf(spelling);
  for (const reading of readings)
    if (await store.read((sql) => isKnown(sql, reading))) return reading;
  return expectAccount(readings[0]);
}

async function order(
  { store, file, issuer }: Member,
  spelling: string,
  bar: boolean,
  flags: Flags,
): Promise<void> {
  const [account, { again = false, lift = false }] = [await accountOf(store, spelling), flags];
  const { generation, warnings } = await approve(store, file, { account, bar, again, lift });
  warnings.forEach(warn);
  const kind = bar ? 'revoke' : 'reset';
  say(`Approved: ${kind} ${spell(account)}`);
  if ((await runningReplicas(store)).length === 0)
    return warn('This node is not running, so the approval counts only once it is.');
  for (const deadline = performance.now() + WAIT; ; await sleep(POLL)) {
    const all = await store.read((sql) => listRevocations(sql, issuer, account));
    const entry = all.find((each) => each.generation === generation && each.kind === kind);
    if (!entry) throw invalid('The approval has been withdrawn or replaced meanwhile.');
    const { state, approvals } = entry;
    if (state === 'lapsed') throw invalid(`The approval has ${describe(entry, file)}.`);
    if (state === 'done') return say('Done. Verifiers refuse its old cards within ten minutes.');
    if ((state === 'waiting' && approvals.length < file.threshold) || performance.now() > deadline)
      return say(`It is ${describe(entry, file)}. "quorate revocations" shows when it is done.`);
  }
}

function describe({ state, approvals, kind }: Revocation, { threshold }: CommitteeFile): string {
  switch (state) {
    case 'waiting':
      return `waiting: approved by issuer ${approvals.join(', ')}, and it takes ${threshold} operators`;
    case 'lapsed':
      return `lapsed, since another order for the account came first. If it still should happen, run "quorate ${kind}" again`;
    case 'signed':
      return 'signed, and not in the published list yet';
    case 'done':
      return 'done';
  }
}
