/**
 * A connection to a relay, which keeps the latest message of each box. A box is named by 32 bytes,
 * in hex. No method throws or waits: the connection comes back by itself, and posts and watches again.
 */
export interface Mailboxes {
  readonly connected: boolean;
  /** Makes this the box's message. */
  post(box: string, message: Uint8Array): void;
  /** Whether the relay has confirmed that it holds the message last posted. */
  isDelivered(box: string): boolean;
  /** The latest message heard of. The first call starts watching the box. */
  read(box: string): Uint8Array | undefined;
  /** Gives unconfirmed posts a moment to leave, and closes. */
  close(): void;
}

export const MAX_MESSAGE_BYTES = 16_384;
