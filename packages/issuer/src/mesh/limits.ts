/** The bounds of a mesh. Times are in milliseconds. */
export const LIMITS = {
  /** From the start of a connection until the peer is authenticated. */
  handshakeTimeout: 10_000,
  /** Incoming sockets that are not yet authenticated. One more closes the oldest. */
  pendingHandshakes: 128,
  heartbeatInterval: 3_000,
  /** Heartbeat intervals in a row without a frame, after which the peer counts as gone. */
  silentIntervals: 5,
  /** Output that a peer has not yet read, in bytes. */
  bufferedBytes: 32 * 1024 * 1024,
  /** The wait before dialling again grows from the first of these to the second. */
  firstRetry: 40,
  longestRetry: 2_000,
  /** Each new channel costs a base OT, so a peer gets this many at once, then one per interval. */
  channelBurst: 8,
  channelInterval: 5_000,
};

export type MeshLimits = typeof LIMITS;
