// What an operator does about revocations. It all goes through the store, so the node need not be running.

import type { CommitteeFile } from '@quorate/sdk';
import type { RosterFields } from '@quorate/sdk/internal/boundary';
import { certificateFields, hasRevocable, typesOf } from '@quorate/sdk/internal/protocol';
import { overLimit } from '@quorate/sdk/internal/runtime';

import { invalid } from '../errors.js';
import { isAccount, MAX_ACCOUNT_LENGTH } from '../policy/decide.js';
import { record } from '../store/audit.js';
import type { Sql } from '../store/driver.js';
import { hasEnrolled } from '../store/enrolments.js';
import { certificateAt } from '../store/epochs.js';
import { readState, writeState } from '../store/revocation-state.js';
import {
  addApproval,
  countApprovals,
  isBehind,
  latestOrders,
  readApprovals,
  readStanding,
  WEEK,
} from '../store/revocations.js';
import type { Store } from '../store/store.js';
import type { Approval } from '../store/types.js';
import { unixTime } from '../time.js';
import type { Approved, Revocation } from '../types/revocation.js';
import { issuerModule } from '../wasm.js';
import { BEHIND } from './accounts.js';

/** Of one operator, that wait for the others'. */
export const MAX_APPROVALS = 10_000;
/** The most orders that are shown, and the most approvals of peers. */
export const MAX_SHOWN = 1000;

interface Request {
  account: string;
  bar: boolean;
  again: boolean;
  lift: boolean;
}

export const idOf = ({ account, generation, bar }: Approval): string =>
  `${generation} ${Number(bar)} ${account}`;

export function expectRevocable(file: CommitteeFile | undefined): CommitteeFile {
  if (file && hasRevocable(file)) return file;
  throw invalid(
    "No type of this node's committee is revocable. That takes a policy with signIn, and a type with a new name.",
  );
}

export function expectAccount(account: unknown): string {
  if (isAccount(account)) return account;
  throw invalid(
    `The account must be text of 1 to ${MAX_ACCOUNT_LENGTH} characters, as signIn gives it.`,
  );
}

export async function isKnown(sql: Sql, account: string): Promise<boolean> {
  const { generation } = await readStanding(sql, account);
  return generation > 0 || hasEnrolled(sql, account, generation);
}

export async function approve(
  store: Store,
  file: CommitteeFile,
  request: Request,
): Promise<Approved> {
  // An order's end tells when it was signed, which may be long before this node was given it.
  const since = unixTime() - WEEK / 1000;
  const endUnder = (roster: RosterFields): Promise<number> =>
    issuerModule.call('orderEnd', roster, since);
  const leastEnd = await endUnder(certificateFields(file).roster);
  // A type that lasts longer may have been added since.
  const then = await store.read((sql) => certificateAt(sql, since * 1000));
  const recentEnd = then
    ? await endUnder((await issuerModule.call('certificateDecode', then)).roster)
    : leastEnd;
  return store.write((sql) => addChecked(sql, file, request, { leastEnd, recentEnd }));
}

async function addChecked(
  sql: Sql,
  file: CommitteeFile,
  request: Request,
  { leastEnd, recentEnd }: Record<'leastEnd' | 'recentEnd', number>,
): Promise<Approved> {
  if (isBehind((await readState(sql, 'merged')).merged)) throw invalid(BEHIND);
  const { account, bar, again, lift } = request;
  const { generation, isBarred } = await readStanding(sql, account);
  const same = (await latestOrders(sql, MAX_SHOWN, account)).find(
    (order) => order.bar === bar && order.end >= recentEnd,
  );
  const [own] = await readApprovals(sql, account);
  if (!bar && isBarred && !lift)
    throw invalid('This account is revoked. To let it have cards again, pass --lift (lift: true).');
  // A late operator's approval would be for the cards that came after the order.
  if (same && Date.now() - same.time < WEEK && !again) {
    throw invalid(
      `This account was ${bar ? 'revoked' : 'reset'} at ${new Date(same.time).toISOString()}, so no more approvals are needed. To do it once more, pass --again (again: true).`,
    );
  }
  if (!bar && own?.bar && !own.hasLapsed)
    throw invalid(
      'You have approved revoking this account. Withdraw that approval before a reset.',
    );
  if (!own && (await countApprovals(sql)) >= MAX_APPROVALS)
    throw overLimit(
      `${MAX_APPROVALS} approvals are waiting for the other operators. Let them catch up.`,
    );

  const warnings = [];
  if (!(await isKnown(sql, account)))
    warnings.push('This node has never seen that account. Check its spelling in the audit log.');
  const others = new Set(typesOf(file).flatMap(({ type, revocable }) => (revocable ? [] : type)));
  if (others.size > 0)
    warnings.push(
      `Cards of ${[...others].join(', ')} are not revocable, and stay valid until they expire.`,
    );
  await addApproval(sql, { account, generation, bar }, leastEnd);
  return { generation, warnings };
}

/** What is waiting, and then the latest orders. `self` is this node's number. */
export async function listRevocations(
  sql: Sql,
  self: number,
  only?: string,
): Promise<Revocation[]> {
  const { peers = [], published } = await readState(sql, 'peers', 'published');
  const entry = (
    { account, generation, bar }: Approval,
    state: Revocation['state'],
  ): Revocation => ({
    account,
    kind: bar ? 'revoke' : 'reset',
    generation,
    state,
    approvals: [],
  });
  const open = new Map<string, Revocation>();
  for (const own of await readApprovals(sql, only)) {
    const approvals = own.hasLapsed ? [] : [self];
    open.set(idOf(own), { ...entry(own, own.hasLapsed ? 'lapsed' : 'waiting'), approvals });
  }
  for (const theirs of peers.filter(({ account }) => only === undefined || account === only)) {
    if ((await readStanding(sql, theirs.account)).generation > theirs.generation) continue;
    const approvals = [...(open.get(idOf(theirs))?.approvals ?? []), ...theirs.issuers];
    open.set(idOf(theirs), {
      ...entry(theirs, 'waiting'),
      approvals: approvals.sort((a, b) => a - b),
    });
  }
  const orders = (await latestOrders(sql, MAX_SHOWN, only)).map((order) =>
    entry(order, order.id <= (published?.upTo ?? 0) ? 'done' : 'signed'),
  );
  return [...open.values(), ...orders];
}

/** Lets a node sign that has not heard from every member since a restore. Gives whether it was waiting. */
export async function waiveMerge(sql: Sql): Promise<boolean> {
  if (!isBehind((await readState(sql, 'merged')).merged)) return false;
  await writeState(sql, 'merged', Date.now());
  await record(sql, 'merge-waived', {});
  return true;
}
