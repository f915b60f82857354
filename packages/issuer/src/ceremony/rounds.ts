// Carries the rounds of key generation or resharing. Rust makes and checks every message.

import { MAX_ISSUERS } from '@quorate/sdk/internal/protocol';
import { Reader, toHex } from '@quorate/sdk/internal/runtime';

import type { Secrets } from '../member/identity.js';
import type { Share } from '../store/types.js';
import { release, type Thread } from '../threads/thread.js';
import { Exchange, wipe, type ExchangeOptions, type Message } from './exchange.js';

export interface RoundsOptions extends ExchangeOptions {
  thread: Thread;
  secrets: Secrets;
  /** The highest epoch that this node has acknowledged, and how far others may go above it. */
  highest: number;
  tolerance: number;
  /** Makes the new share durable. The acknowledgement of it leaves only afterwards. */
  keep(share: Share): Promise<void>;
}

interface Step {
  handle: number;
  outbox: Message[];
  share: Share | undefined;
  certificate: Uint8Array | undefined;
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
  let step: Step | undefined;
  let exchange: Exchange | undefined;
  try {
    step = readStep(
      await thread.call(
        'ceremonyBegin',
        identity,
        plan.encoding,
        self,
        secrets.share,
        highest,
        tolerance,
      ),
    );
    exchange = new Exchange(options);
    mesh.start();
    while (step.certificate === undefined) {
      if (step.share) await options.keep(step.share).catch(exchange.failLocally);
      step.share?.secret.fill(0);
      const inbox = await exchange.sendAndReceive(step.outbox);
      step = readStep(
        await thread
          .call('ceremonyAdvance', step.handle, identity, inbox)
          .finally(() => inbox.fill(0)),
      );
    }
    return step.certificate;
  } catch (error) {
    exchange?.tellPeers(error);
    throw error;
  } finally {
    for (const handle of [identity, step?.handle ?? 0]) release(thread, handle);
    step?.share?.secret.fill(0);
    wipe(step?.outbox ?? []);
    exchange?.close();
  }
}

function readStep(bytes: Uint8Array): Step {
  return Reader.whole(bytes, (reader) => ({
    handle: reader.u32(),
    outbox: reader.list(MAX_ISSUERS, () => ({ peer: reader.count(), bytes: reader.bytes() })),
    share: reader.optional(() => ({
      epoch: reader.u32(),
      digest: toHex(reader.array(32)),
      secret: reader.bytes(),
    })),
    certificate: reader.optional(() => reader.bytes()),
  }));
}
