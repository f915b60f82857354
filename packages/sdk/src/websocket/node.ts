import NodeWebSocket from 'ws';

/** Opens a socket that delivers binary frames as `ArrayBuffer`, and closes on a larger frame. */
export function openWebSocket(url: string, maxPayload: number): WebSocket {
  const socket = new NodeWebSocket(url, { maxPayload, perMessageDeflate: false });
  socket.binaryType = 'arraybuffer';
  // Unlike a browser, `ws` ends the process on an error that has no listener. `close` follows it.
  socket.on('error', () => undefined);
  return socket as unknown as WebSocket;
}
