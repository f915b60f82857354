// The relay's binary frames: a version, a kind, and that kind's fields.
//
// The relay answers each request, in order. It keeps to its rate by answering late, and a client
// leaves at most WINDOW requests unanswered, so no request is ever dropped for its speed.

import { fromHex, QuorateError, Reader, toHex, Writer } from '@quorate/sdk/internal/runtime';

const VERSION = 1;
const NAME_BYTES = 32;
const KINDS = ['post', 'watch', 'unwatch', 'ping', 'welcome', 'answer', 'message'] as const;

export const MAX_MESSAGE_BYTES = 16_384;
export const MAX_FRAME_BYTES = 2 + NAME_BYTES + MAX_MESSAGE_BYTES;
export const WINDOW = 16;
/** For one connection. A batch of 100 watches 200 boxes. */
export const MAX_WATCHES = 512;

export type Request =
  | { kind: 'post'; box: string; message: Uint8Array }
  | { kind: 'watch' | 'unwatch'; box: string }
  | { kind: 'ping' };

export type Frame =
  | Request
  /** The relay's first frame. It drops a message `age` seconds after it was last posted. */
  | { kind: 'welcome'; age: number }
  /** Only a post can be refused, when there is no room for it. */
  | { kind: 'answer'; accepted: boolean }
  | { kind: 'message'; box: string; message: Uint8Array };

export function encodeFrame(frame: Frame): Uint8Array<ArrayBuffer> {
  const writer = new Writer().u8(VERSION).u8(KINDS.indexOf(frame.kind));
  if ('box' in frame) writer.array(fromHex(frame.box));
  if ('message' in frame) writer.array(frame.message);
  if ('age' in frame) writer.u32(frame.age);
  if ('accepted' in frame) writer.flag(frame.accepted);
  return writer.finish();
}

/** A message is copied, so that keeping it does not keep the buffer in which it came. */
export function decodeFrame(bytes: Uint8Array): Frame {
  if (bytes.length > MAX_FRAME_BYTES)
    throw new QuorateError('limit-exceeded', `A frame is at most ${MAX_FRAME_BYTES} bytes.`);
  return Reader.whole(bytes, (reader): Frame => {
    reader.version(VERSION);
    const kind = KINDS[reader.u8()];
    switch (kind) {
      case 'post':
      case 'message':
        return { kind, box: toHex(reader.array(NAME_BYTES)), message: reader.rest().slice() };
      case 'watch':
      case 'unwatch':
        return { kind, box: toHex(reader.array(NAME_BYTES)) };
      case 'ping':
        return { kind };
      case 'welcome':
        return { kind, age: reader.u32() };
      case 'answer':
        return { kind, accepted: reader.flag() };
      default:
        throw new QuorateError('malformed', 'The frame is of no known kind.');
    }
  });
}
