// While a dealer hands its records over to new members, it adds none: they would miss it.

import { insert, type Sql } from './driver.js';

/** Names a row of `issuer_counts`, so that every replica heeds it and the next epoch does not. */
const rowOf = (committee: string | undefined): string => `paused ${committee}`;

/** `committee` is the digest of the epoch that ends. */
export async function pause(sql: Sql, committee: string, until: number): Promise<void> {
  await resume(sql);
  await insert(sql, 'issuer_counts', rowOf(committee), Math.ceil(until));
}

export async function resume(sql: Sql): Promise<void> {
  await sql("DELETE FROM issuer_counts WHERE name LIKE 'paused %'");
}

export async function isPaused(sql: Sql, committee: string | undefined): Promise<boolean> {
  const statement = 'SELECT 1 FROM issuer_counts WHERE name = $1 AND total > $2';
  return (await sql(statement, rowOf(committee), Date.now())).length > 0;
}
