import { decodeOffer, encodeOffer } from '../../../../packages/swap/src/protocol/offer.js';
import { newLeg } from '../../../../packages/swap/src/protocol/state.js';
import { checksum } from '../../../../packages/swap/src/recovery/file.js';

/** A recovery file for the same chains as this offer, but another address of its relay. */
export function fileOfAnotherRun(link: string): string {
  const offer = decodeOffer(link);
  const legs = [newLeg(encodeOffer({ ...offer, relay: `${offer.relay}earlier` }))];
  const rest = { role: 'chooser', created: 0, addresses: {}, patience: 1 };
  const body = { chains: [], swap: { version: 1, id: '01', seed: '02', legs, ...rest } };
  const header = { format: 'quorate-swap-recovery', version: 1 };
  return JSON.stringify({ ...header, ...body, checksum: checksum(body) });
}
