/** The length of the frame that holds the longest message, of 256 KiB. */
export const MAX_PEER_FRAME: number = 262_229;

/** The bounds of a mesh. Times are in milliseconds. */
export interface MeshLimits {
  /** From the start of a connection until the peer is authenticated. */
  handshakeTimeout: number;
  /** Incoming sockets that are not yet authenticated. One more closes the oldest. */
  pendingHandshakes: number;
  heartbeatInterval: number;
  /** Heartbeat intervals in a row without a frame, after which the peer counts as gone. */
  silentIntervals: number;
  /** Output that a peer has not yet read, in bytes. */
  bufferedBytes: number;
  /** The wait before dialling again grows from the first of these to the second. */
  firstRetry: number;
  longestRetry: number;
  /** Each new channel costs a base OT, so a peer gets this many at once, then one per interval. */
  channelBurst: number;
  channelInterval: number;
}

export const LIMITS: MeshLimits = {
  handshakeTimeout: 10_000,
  pendingHandshakes: 128,
  heartbeatInterval: 3_000,
  silentIntervals: 5,
  bufferedBytes: 32 * 1024 * 1024,
  firstRetry: 40,
  longestRetry: 2_000,
  channelBurst: 8,
  channelInterval: 5_000,
};
