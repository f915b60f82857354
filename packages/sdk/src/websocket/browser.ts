/** Opens a socket that delivers binary frames as `ArrayBuffer`. Browsers offer no frame limit. */
export function openWebSocket(url: string, _maxPayload: number): WebSocket {
  const socket = new WebSocket(url);
  socket.binaryType = 'arraybuffer';
  return socket;
}
