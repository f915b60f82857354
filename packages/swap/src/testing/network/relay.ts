// A relay with no sockets. Like the real one, it keeps the latest message of each box until it restarts.

import { equalBytes } from '@quorate/sdk/internal/runtime';

import type { RelayLink } from '../../relay/client.js';
import { MAX_MESSAGE_BYTES } from '../../relay/frames.js';

interface Client {
  posts: Map<string, Uint8Array>;
  /** The boxes that it watches, with what it last heard of each. */
  heard: Map<string, Uint8Array | undefined>;
  onChange(): void;
}

export class MemoryRelay {
  /** Counts the messages that it has taken. */
  activity = 0;
  readonly #boxes = new Map<string, Uint8Array>();
  readonly #clients = new Set<Client>();
  #isUp = true;

  connect(onChange: () => void): RelayLink {
    const client: Client = { posts: new Map(), heard: new Map(), onChange };
    const { posts, heard } = client;
    const isUp = (): boolean => this.#isUp;
    const isConnected = (): boolean => this.#isUp && this.#clients.has(client);
    this.#clients.add(client);
    return {
      fault: undefined,
      get connected() {
        return isConnected();
      },
      get isUnreachable() {
        return !isUp();
      },
      post: (box, message) => {
        if (message.length > MAX_MESSAGE_BYTES) return void posts.delete(box);
        posts.set(box, message);
        if (!isConnected()) return;
        this.#put(box, message);
        // The engine waits to hear that its backup is delivered.
        onChange();
      },
      read: (box) => {
        heard.set(box, (isConnected() ? this.#boxes.get(box) : undefined) ?? heard.get(box));
        return heard.get(box);
      },
      isKnown: (box) => isConnected() && heard.has(box),
      isDelivered: (box) => isConnected() && posts.has(box),
      close: () => void this.#clients.delete(client),
    };
  }

  /** It forgets its messages when it goes down, and running engines post theirs again. */
  setUp(isUp: boolean): void {
    if (isUp === this.#isUp) return;
    this.#isUp = isUp;
    this.#boxes.clear();
    for (const client of this.#clients) {
      if (isUp) for (const [box, message] of client.posts) this.#put(box, message);
      client.onChange();
    }
  }

  #put(box: string, message: Uint8Array): void {
    const old = this.#boxes.get(box);
    if (old && equalBytes(old, message)) return;
    this.#boxes.set(box, message);
    this.activity++;
    for (const client of this.#clients) if (client.heard.has(box)) client.onChange();
  }
}
