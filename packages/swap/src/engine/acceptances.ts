// Who has accepted an offer, in order. A box keeps only its latest message, so each who accepts
// copies those before it. Anyone with the offer can write here, so the keys prove nothing.

import { concat, fromHex, toHex } from '@quorate/sdk/internal/runtime';

import { Box } from '../protocol/box.js';
import { isPublicKey } from '../protocol/keys.js';
import type { RelayLink } from '../relay/client.js';

const KEY_BYTES = 33;
/** Each costs the chooser a box to watch. */
const MAX_QUEUE = 4;

export class Acceptances {
  readonly #queue: Box;
  /** The last to accept. Release 0.1.0 knows only this box. */
  readonly #latest: Box;
  #hasJoined = false;

  constructor(
    private readonly relay: RelayLink,
    salt: Uint8Array,
  ) {
    this.#queue = new Box(salt, 'queue', salt);
    this.#latest = new Box(salt, 'acceptance', salt);
  }

  /** Their channel keys, or nothing until the relay has answered. */
  async read(): Promise<string[] | undefined> {
    const boxes = [this.#queue, this.#latest];
    const sealed = boxes.map(({ name }) => this.relay.read(name));
    if (!boxes.map(({ name }) => this.relay.isKnown(name)).every(Boolean)) return undefined;
    const [queue, latest] = await Promise.all(boxes.map((box, k) => box.open(sealed[k])));
    return [...new Set([...keysIn(queue, MAX_QUEUE), ...keysIn(latest, 1)])];
  }

  /** Does nothing until the relay has said who came before. */
  async join(key: Uint8Array): Promise<void> {
    const known = this.#hasJoined ? undefined : await this.read();
    if (!known) return;
    const keys = [...new Set([...known.slice(0, MAX_QUEUE - 1), toHex(key)])];
    this.relay.post(
      this.#queue.name,
      await this.#queue.seal(concat(...keys.map((each) => fromHex(each)))),
    );
    this.relay.post(this.#latest.name, await this.#latest.seal(key));
    this.#hasJoined = true;
  }
}

function keysIn(bytes: Uint8Array = new Uint8Array(), most: number): string[] {
  const count = Math.min(most, Math.floor(bytes.length / KEY_BYTES));
  return Array.from({ length: count }, (_, k) =>
    toHex(bytes.subarray(k * KEY_BYTES, (k + 1) * KEY_BYTES)),
  ).filter(isPublicKey);
}
