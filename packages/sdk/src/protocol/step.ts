import { Reader, Writer } from '../runtime/wire.js';
import { MAX_ISSUERS } from './frames.js';

/** What a round of a Rust state machine gives: its next state, and the messages to send. */
interface Step {
  handle: number;
  messages: Uint8Array[];
}

export function readStep(packed: Uint8Array): Step {
  return Reader.whole(packed, (reader) => ({
    handle: reader.u32(),
    messages: reader.list(MAX_ISSUERS, () => reader.bytes()),
  }));
}

export function packMessages(messages: readonly Uint8Array[]): Uint8Array {
  return new Writer().list(messages, (writer, message) => writer.bytes(message)).finish();
}
