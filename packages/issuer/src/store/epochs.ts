// The chain of certificates. It is stored without gaps: each row is the parent of the next.

import type { Epoch } from '@quorate/sdk/internal/protocol';

import { record } from './audit.js';
import { insert, type Sql } from './driver.js';
import type { Summary } from './types.js';

type Row = Omit<Epoch, 'parent'> & { parent: string | null };

const SELECT = 'SELECT epoch, digest, parent, certificate FROM issuer_certificates';

function toEpoch({ epoch, digest, parent, certificate }: Row): Epoch {
  return { epoch, digest, parent: parent ?? undefined, certificate: new Uint8Array(certificate) };
}

export async function readHead(sql: Sql): Promise<Summary['head']> {
  const [head] = await sql<Summary['head']>(
    'SELECT epoch, digest, since FROM issuer_certificates ORDER BY epoch DESC LIMIT 1',
  );
  return head;
}

export async function readChain(sql: Sql, after: number, limit: number): Promise<Epoch[]> {
  const rows = await sql<Row>(`${SELECT} WHERE epoch > $1 ORDER BY epoch LIMIT $2`, after, limit);
  return rows.map(toEpoch);
}

export async function readTip(sql: Sql): Promise<Epoch[]> {
  return (await sql<Row>(`${SELECT} ORDER BY epoch DESC LIMIT 2`)).map(toEpoch).reverse();
}

export async function adopt(sql: Sql, epochs: readonly Epoch[]): Promise<boolean> {
  const [first, last] = [epochs[0], epochs.at(-1)];
  if (!first || !last || last.epoch <= ((await readHead(sql))?.epoch ?? 0)) return false;
  await sql(
    `DELETE FROM issuer_certificates
     WHERE epoch > coalesce((SELECT epoch FROM issuer_certificates WHERE digest = $1), 0)`,
    first.parent ?? null,
  );
  await insertAll(sql, epochs);
  const { epoch, digest } = last;
  await sql('DELETE FROM issuer_shares WHERE epoch <= $1 AND digest <> $2', epoch, digest);
  await record(sql, 'epoch', { epoch, digest });
  return true;
}

/** Adds ancestors, if they lead to the oldest certificate: another replica may have been first. */
export async function addHistory(sql: Sql, epochs: readonly Epoch[]): Promise<void> {
  const [oldest] = await readChain(sql, 0, 1);
  if (oldest && oldest.parent === epochs.at(-1)?.digest) await insertAll(sql, epochs);
}

async function insertAll(sql: Sql, epochs: readonly Epoch[]): Promise<void> {
  for (const { epoch, digest, parent = null, certificate } of epochs)
    await insert(sql, 'issuer_certificates', epoch, digest, parent, Date.now(), certificate);
}

/** The certificate that this node had at a time, or else its first. */
export async function certificateAt(sql: Sql, time: number): Promise<Uint8Array | undefined> {
  const [row] = await sql<{ certificate: Uint8Array }>(
    `${SELECT} WHERE epoch >= coalesce((SELECT max(epoch) FROM issuer_certificates WHERE since <= $1), 0)
     ORDER BY epoch LIMIT 1`,
    time,
  );
  return row?.certificate;
}
