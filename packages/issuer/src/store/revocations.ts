// The committee's orders, which a node keeps for good, and its operator's approvals of new ones.

import { createHash, randomUUID } from 'node:crypto';

import {
  revocationOrderCodec,
  signedOrderCodec,
  type SignedOrder,
} from '@quorate/sdk/internal/boundary';
import { Reader, Writer } from '@quorate/sdk/internal/runtime';

import { record } from './audit.js';
import { insert, placeholders, type Sql } from './driver.js';
import { readState, writeState } from './revocation-state.js';
import { rowKey } from './row-key.js';
import type { Approval, Standing, StoredApproval, StoredOrder } from './types.js';

/** For which an approval counts, and a command for the same order is taken for a late one. */
export const WEEK = 7 * 86_400_000;

interface OrderRow {
  id: number;
  name: string;
  time: number;
  signed: Uint8Array;
}

export function decodeOrder(signed: Uint8Array): SignedOrder {
  return Reader.whole(signed, (reader) => signedOrderCodec().read(reader));
}

/** The same for every signature on it. */
export function nameOfOrder({ order }: SignedOrder): string {
  const writer = new Writer();
  revocationOrderCodec().write(writer, order);
  return createHash('sha256').update(writer.finish()).digest('hex');
}

export async function readStanding(sql: Sql, account: string): Promise<Standing> {
  const [last] = await sql<{ generation: number; bar: number }>(
    `SELECT generation, bar FROM issuer_revocations WHERE account = $1
     ORDER BY generation DESC, bar DESC LIMIT 1`,
    rowKey(account),
  );
  return { generation: last ? last.generation + 1 : 0, isBarred: last?.bar === 1 };
}

/** Whether the node may lack orders, after a restore or a week out of touch. */
export function isBehind(mergedAt: number | undefined): boolean {
  return mergedAt !== undefined && Date.now() - mergedAt > WEEK;
}

/** In the order in which this node stored them. */
export function ordersAfter(sql: Sql, id: number, limit: number): Promise<StoredOrder[]> {
  return selectOrders(sql, 'id > $1 ORDER BY id LIMIT $2', id, limit);
}

export function ordersNamed(sql: Sql, names: readonly string[]): Promise<StoredOrder[]> {
  if (names.length === 0) return Promise.resolve([]);
  return selectOrders(sql, `name IN (${placeholders(names.length, 0)})`, ...names);
}

/** Newest first. */
export function latestOrders(sql: Sql, limit: number, account?: string): Promise<StoredOrder[]> {
  return account === undefined
    ? selectOrders(sql, 'id > 0 ORDER BY id DESC LIMIT $1', limit)
    : selectOrders(sql, 'account = $1 ORDER BY id DESC LIMIT $2', rowKey(account), limit);
}

/** Stores those that are new. Their signatures must have been checked. */
export async function addOrders(sql: Sql, orders: readonly Uint8Array[]): Promise<void> {
  for (const signed of orders) {
    const decoded = decodeOrder(signed);
    const { account, generation, bar, end } = decoded.order;
    const fields = [rowKey(account), generation, Number(bar)];
    const added = await sql(
      `INSERT INTO issuer_revocations VALUES (
         (SELECT coalesce(max(id), 0) + 1 FROM issuer_revocations), $1, $2, $3, $4, $5, $6)
       ON CONFLICT (name) DO NOTHING RETURNING 1`,
      nameOfOrder(decoded),
      ...fields,
      Date.now(),
      signed,
    );
    if (added.length === 0) continue;
    await sql(
      'DELETE FROM issuer_approvals WHERE account = $1 AND generation = $2 AND bar = $3 AND least_end <= $4',
      ...fields,
      end,
    );
    await record(sql, bar ? 'revoked' : 'reset', { account, generation });
  }
  await noteChange(sql);
}

/** For a node without a certificate, which may have copied orders for a committee that it never joined. */
export async function keepOrdersOf(sql: Sql, committee: string): Promise<void> {
  if ((await readState(sql, 'committee')).committee === committee) return;
  await sql('DELETE FROM issuer_revocations');
  await writeState(sql, 'committee', committee);
}

/** Those of the last week that no order has fulfilled, oldest first. */
export async function readApprovals(sql: Sql, account?: string): Promise<StoredApproval[]> {
  const rows = await sql<
    Record<'generation' | 'bar' | 'time' | 'later', number> & { spelling: string }
  >(
    `SELECT spelling, generation, bar, time, (
       SELECT count(*) FROM issuer_revocations AS signed
       WHERE signed.account = own.account AND signed.generation >= own.generation) AS later
     FROM issuer_approvals AS own WHERE time > $1 ${account === undefined ? '' : 'AND account = $2'}
     ORDER BY time`,
    Date.now() - WEEK,
    ...(account === undefined ? [] : [rowKey(account)]),
  );
  return rows.map(({ spelling, generation, bar, time, later }) => ({
    account: JSON.parse(spelling) as string,
    generation,
    bar: bar === 1,
    time,
    hasLapsed: later > 0,
  }));
}

/** It takes the place of any other for the account. No order that ends before `leastEnd` fulfils it. */
export async function addApproval(sql: Sql, approval: Approval, leastEnd: number): Promise<void> {
  const { account, generation, bar } = approval;
  const [key, now] = [rowKey(account), Date.now()];
  await sql('DELETE FROM issuer_approvals WHERE account = $1 OR time <= $2', key, now - WEEK);
  await insert(
    sql,
    'issuer_approvals',
    key,
    generation,
    Number(bar),
    now,
    leastEnd,
    JSON.stringify(account),
  );
  await record(sql, bar ? 'revoke-approved' : 'reset-approved', { account, generation });
  await noteChange(sql);
}

export async function countApprovals(sql: Sql): Promise<number> {
  const count = 'SELECT count(*) AS total FROM issuer_approvals WHERE time > $1';
  return (await sql<{ total: number }>(count, Date.now() - WEEK))[0]?.total ?? 0;
}

/** Gives whether there was one. */
export async function removeApproval(sql: Sql, account: string): Promise<boolean> {
  const remove = 'DELETE FROM issuer_approvals WHERE account = $1 RETURNING 1';
  if ((await sql(remove, rowKey(account))).length === 0) return false;
  await record(sql, 'approval-withdrawn', { account });
  await noteChange(sql);
  return true;
}

function noteChange(sql: Sql): Promise<void> {
  return writeState(sql, 'changes', randomUUID());
}

async function selectOrders(
  sql: Sql,
  condition: string,
  ...values: (string | number)[]
): Promise<StoredOrder[]> {
  const select = `SELECT id, name, time, signed FROM issuer_revocations WHERE ${condition}`;
  return (await sql<OrderRow>(select, ...values)).map((row) => {
    const { account, generation, bar, end } = decodeOrder(row.signed).order;
    return { ...row, account, generation, bar, end };
  });
}
