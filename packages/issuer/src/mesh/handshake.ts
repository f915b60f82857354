// Moves the frames of the Noise handshake. Each step runs as its frame arrives, without awaiting,
// since the first messages of the channel can follow in the same turn of the event loop.

import { Reader } from '@quorate/sdk/internal';

import type { Connection } from './connection.js';

/** Calls `peer`. The handshake is done when the peer's first heartbeat shows that it accepted. */
export function dial(
  connection: Connection,
  endpoint: number,
  peer: number,
  done: () => void,
): void {
  const { engine } = connection;
  advance(connection, engine.call('channelDial', endpoint, peer));
  connection.onFrame = (second) => {
    advance(connection, engine.call('channelFinish', connection.handle, second));
    connection.onFrame = (heartbeat) => {
      engine.call('channelOpen', connection.handle, heartbeat);
      done();
    };
  };
}

/** Answers a caller. The handshake is done when it has proved a key of the roster. */
export function answer(connection: Connection, endpoint: number, done: () => void): void {
  const { engine } = connection;
  connection.onFrame = (first) => {
    advance(connection, engine.call('channelAnswer', endpoint, first));
    connection.onFrame = (third) => {
      connection.handle = engine.call('channelAccept', endpoint, connection.handle, third);
      done();
    };
  };
}

function advance(connection: Connection, step: Uint8Array): void {
  Reader.whole(step, (reader) => {
    connection.handle = reader.u32();
    connection.send(reader.rest());
  });
}
