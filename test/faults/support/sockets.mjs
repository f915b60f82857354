import { once } from 'node:events';

import { decodeFrame, encodeFrame } from '@quorate/sdk/internal/protocol';
import WebSocket from 'ws';

/** A greeted socket with no SDK behind it. */
export async function rawSocket(url) {
  const socket = new WebSocket(url).on('error', () => undefined);
  await once(socket, 'message');
  return socket;
}

export async function askRaw(url, request) {
  const socket = await rawSocket(url);
  socket.send(encodeFrame({ type: 'request', id: 0, patience: 5_000, request }));
  const [answer] = await once(socket, 'message', { signal: AbortSignal.timeout(120_000) });
  socket.terminate();
  return decodeFrame(answer);
}
