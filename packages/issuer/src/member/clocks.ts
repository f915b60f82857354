import type { Channel } from '../mesh/channel.js';
import type { IssuerEvent } from '../types/events.js';

/** Seconds by which clocks may differ. Heads fail beyond this, and wallets' requests from 300. */
const TOLERANCE = 60;

type Reading = Pick<Channel, 'peer' | 'replica' | 'clockOffset'>;
type ClockEvent = Extract<IssuerEvent, { type: 'clock' }>;

/** By how many seconds a peer's clock is ahead of ours, if the two are too far apart. */
export function peerOffset(channel: Reading | undefined): number | undefined {
  const offset = channel?.clockOffset ?? 0;
  return Math.abs(offset) > TOLERANCE ? Math.round(offset) : undefined;
}

/** By how many seconds our clock is ahead, if it disagrees with most issuers that tell their time. */
export function ownOffset(channels: readonly Reading[]): number | undefined {
  const told = channels.filter(({ clockOffset }) => clockOffset !== undefined);
  // An issuer has one vote, however many replicas it runs.
  const peers = [...new Set(told.map(({ peer }) => peer))];
  const against = peers.flatMap((number) => {
    const offsets = told.filter(({ peer }) => peer === number).map(peerOffset);
    return offsets.includes(undefined) ? [] : (offsets[0] as number);
  });
  if (against.length <= peers.length / 2) return undefined;
  return -(against.sort((a, b) => a - b)[against.length >> 1] as number);
}

/** Such as "3600 seconds behind", to go before the other clock's name. */
export function describeOffset(seconds: number): string {
  return `${Math.abs(seconds)} seconds ${seconds > 0 ? 'ahead of' : 'behind'}`;
}

/** Tells of each clock once when it goes out, and once when it is right again. */
export class ClockWatch {
  readonly #out = new Set<string>();

  constructor(private readonly onEvent: (event: ClockEvent) => void) {}

  check(channels: readonly Reading[]): void {
    for (const channel of channels)
      this.#note({ issuer: channel.peer, replica: channel.replica }, peerOffset(channel));
    if (channels.length > 0) this.#note({}, ownOffset(channels));
  }

  #note(whose: Pick<ClockEvent, 'issuer' | 'replica'>, offset: number | undefined): void {
    const key = JSON.stringify(whose);
    if (offset === undefined) {
      if (this.#out.delete(key)) this.onEvent({ type: 'clock', ...whose, ok: true });
    } else if (!this.#out.has(key)) {
      this.#out.add(key);
      this.onEvent({ type: 'clock', ...whose, ok: false, offset });
    }
  }
}
