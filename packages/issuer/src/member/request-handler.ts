import { LEASE_BYTES } from '@quorate/sdk/internal/protocol';
import { fromHex, QuorateError } from '@quorate/sdk/internal/runtime';

import type { NodeContext } from '../context.js';
import { hasCode } from '../errors.js';
import type { Mesh } from '../mesh/mesh.js';
import { revocationFiles } from '../publishing/files.js';
import type { ActiveRequest, RequestHandler } from '../server/handler.js';
import type { Store } from '../store/store.js';
import { answerCertificates } from './certificates.js';
import { describeOffset } from './clocks.js';
import type { EpochSigner } from './epoch-signer.js';
import type { EpochTracker } from './epoch-tracker.js';

/** The longest that a request waits for the policy, a thread and the peers, whatever its wallet asks. */
const MAX_PATIENCE = 60_000;

/** Passes what the server has taken to the signer of the current epoch. */
export function createHandler(
  node: NodeContext,
  tracker: EpochTracker,
  ceremonyMesh: () => Mesh | undefined,
): RequestHandler {
  const files = revocationFiles(node.store);
  return {
    greeting() {
      const { head, signer } = tracker;
      if (!head) return undefined;
      const [issuer, committee] = [signer?.issuer ?? 0, fromHex(head.digest)];
      return { issuer, replica: node.replica, epoch: head.epoch, committee };
    },
    async answer(frame, socket) {
      const { signer } = tracker;
      try {
        return await route(node.store, signer, frame, socket);
      } catch (error) {
        node.onFailure(error);
        // What a database says of itself is no wallet's business.
        if (hasCode(error, 'storage-failed'))
          throw new QuorateError('internal', 'its storage has failed.');
        if (signer !== tracker.signer)
          throw new QuorateError('invalid-committee', 'the committee has moved to a new epoch.');
        const offset = hasCode(error, 'expired') && signer?.clockOffset;
        if (!offset) throw error;
        const message = `its clock is ${describeOffset(offset)} the other issuers'. Its operator must set it.`;
        throw new QuorateError('expired', message);
      }
    },
    refuseIfBusy: ({ type, request, patience }) =>
      type === 'request' ? tracker.signer?.service.refuseIfBusy(request, patience) : undefined,
    withdraw({ type, request }) {
      if (type === 'request') tracker.signer?.service.withdraw(request);
      if (type === 'masked') tracker.signer?.service.withdraw(request.subarray(LEASE_BYTES));
    },
    revocationFile: (name) =>
      files(name).catch((error: unknown) => {
        node.onFailure(error);
        throw error;
      }),
    peer(path, socket) {
      const mesh = path === 'ceremony' ? ceremonyMesh() : tracker.signer?.mesh;
      if (mesh) mesh.accept(socket);
      else socket.terminate();
    },
    onEvent: node.onEvent,
  };
}

/** `socket` stands for the wallet's socket, and aborts when that closes. */
function route(
  store: Store,
  signer: EpochSigner | undefined,
  frame: ActiveRequest,
  socket: AbortSignal,
): Promise<Uint8Array> {
  const { type, request } = frame;
  if (type === 'certificates') return answerCertificates(store, request);
  if (!signer) throw new QuorateError('invalid-committee', 'it does not sign in this epoch.');
  const limited = { ...frame, patience: Math.min(frame.patience, MAX_PATIENCE) };
  switch (type) {
    case 'request':
      return signer.service.answer(limited, request);
    case 'enrolment':
      return signer.enrolments.answer(limited);
    case 'offer':
      return signer.offers.lease(limited, socket);
    case 'masked':
      return signer.offers.redeem(request, socket, (rest, offer) =>
        signer.service.answer(limited, rest, offer),
      );
  }
}
