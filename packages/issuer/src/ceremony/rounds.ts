// Carries the rounds of key generation or resharing. Rust makes and checks every message.

import { type CeremonyStep } from '@quorate/sdk/internal/boundary';
import { toHex } from '@quorate/sdk/internal/runtime';

import type { Secrets } from '../member/identity.js';
import type { Share } from '../store/types.js';
import { release, type Thread } from '../threads/thread.js';
import { CeremonyExchange, wipe, type CeremonyExchangeOptions } from './exchange.js';

export interface RoundsOptions extends CeremonyExchangeOptions {
  thread: Thread;
  secrets: Secrets;
  /** The highest epoch that this node has acknowledged, and how far others may go above it. */
  highest: number;
  tolerance: number;
  /** Makes the new share durable. The acknowledgement of it leaves only afterwards. */
  keep(share: Share): Promise<void>;
}

/**
 * Starts the mesh, runs the plan with all other participants, and gives the new certificate.
 *
 * Fails with `ceremony-failed`. Its `issuer` is set only for a peer that certainly cheated, and its
 * `issuers` lists those that fell silent, or the one that gave up and any that it reported.
 * A peer of a newer release makes it `unsupported-version`, and is in `issuers`.
 */
export async function runRounds(options: RoundsOptions): Promise<Uint8Array> {
  const { thread, mesh, plan, self, secrets, highest, tolerance } = options;
  const identity = await thread.call('identityOpen', secrets.seed, secrets.share);
  let step: CeremonyStep | undefined;
  let exchange: CeremonyExchange | undefined;
  try {
    step = await thread.call(
      'ceremonyBegin',
      identity,
      plan.fields,
      self,
      secrets.share,
      highest,
      tolerance,
    );
    exchange = new CeremonyExchange(options);
    mesh.start();
    while (step.certificate === undefined) {
      const share = step.pending && { ...step.pending, digest: toHex(step.pending.digest) };
      if (share) await options.keep(share).catch(exchange.failLocally);
      share?.secret.fill(0);
      const inbox = await exchange.sendAndReceive(step.outbox);
      step = await thread
        .call('ceremonyAdvance', step.handle ?? 0, identity, inbox)
        .finally(() => wipe(inbox));
    }
    return step.certificate;
  } catch (error) {
    exchange?.tellPeers(error);
    throw error;
  } finally {
    for (const handle of [identity, step?.handle ?? 0]) release(thread, handle);
    step?.pending?.secret.fill(0);
    wipe(step?.outbox ?? []);
    exchange?.close();
  }
}
