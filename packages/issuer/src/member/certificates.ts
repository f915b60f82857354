// Hands out the committee's certificates, and asks others for theirs. They are public and prove
// themselves, so this needs no channel, which a node that has missed an epoch could not open.

import { on } from 'node:events';

import {
  decodeFrame,
  encodeFrame,
  MAX_ISSUER_FRAME,
  PAGE_LENGTH,
  type AskCertificates,
  type Frame,
} from '@quorate/sdk/internal/protocol';
import { QuorateError, Reader, Writer } from '@quorate/sdk/internal/runtime';
import { WebSocket } from 'ws';

import type { Store } from '../store/store.js';

const FRAMING_BYTES = 16;
const TIMEOUT = 10_000;

export async function answerCertificates(store: Store, request: Uint8Array): Promise<Uint8Array> {
  const after = Reader.whole(request, (reader) => reader.u32());
  let length = FRAMING_BYTES;
  const page = (await store.chain(after, PAGE_LENGTH)).filter(
    ({ certificate }) => (length += 4 + certificate.length) <= MAX_ISSUER_FRAME,
  );
  return new Writer().list(page, (writer, { certificate }) => writer.bytes(certificate)).finish();
}

/** Runs `work` with a socket to the issuer at `url`. */
export async function withCertificates<T>(
  url: string,
  signal: AbortSignal,
  work: (ask: AskCertificates) => Promise<T>,
): Promise<T> {
  signal.throwIfAborted();
  const socket = new WebSocket(url, {
    headers: { 'user-agent': 'quorate-issuer' },
    perMessageDeflate: false,
    maxPayload: MAX_ISSUER_FRAME,
  });
  const end = (): void => socket.terminate();
  const timer = setTimeout(end, TIMEOUT);
  signal.addEventListener('abort', end);
  socket.on('error', () => undefined);
  const frames = on(socket, 'message', { close: ['close'], highWaterMark: 4 });
  const next = async (): Promise<Frame> => {
    const { done, value } = (await frames.next()) as IteratorResult<[Buffer], undefined>;
    if (done) throw new QuorateError('unreachable', `${url} did not answer.`);
    return decodeFrame(value[0]);
  };
  try {
    await next();
    return await work(async (request) => {
      timer.refresh();
      socket.send(encodeFrame({ type: 'certificates', id: 0, patience: TIMEOUT, request }));
      const frame = await next();
      if (frame.type === 'reply') return frame.reply;
      throw new QuorateError('unreachable', `${url} gave no certificates.`);
    });
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', end);
    end();
  }
}
