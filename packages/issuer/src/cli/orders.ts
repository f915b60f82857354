import type { CeremonyProgress, Order } from '../ceremony/order.js';

export function isUnderWay(order: Pick<Order, 'state'> | undefined): boolean {
  return order?.state === 'ordered' || order?.state === 'running';
}

export function describeProgress({ round, rounds, stage, waitingFor }: CeremonyProgress): string {
  const waiting = waitingFor.length > 0 ? `, waiting for issuer ${waitingFor.join(', ')}` : '';
  return `Round ${round} of ${rounds}, ${stage}${waiting}`;
}
