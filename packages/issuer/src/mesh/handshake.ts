// Moves the frames of the Noise handshake. Each step runs as its frame arrives, without awaiting,
// since the first messages of the channel can follow in the same turn of the event loop.

import { type HandshakeStep } from '@quorate/sdk/internal/boundary';

import type { Connection } from './connection.js';

/** The topic of the caller's first message: its own replica's number, and the one it means to reach. */
const REPLICAS = 254;

/** Calls `peer`. The handshake is done when the peer's first heartbeat shows that it accepted. */
export function dial(
  connection: Connection,
  endpoint: number,
  peer: number,
  replicas: { own: number; called: number },
  done: (heartbeat: Uint8Array) => void,
): void {
  const { instance } = connection;
  advance(connection, instance.call('channelDial', endpoint, peer));
  connection.onFrame = (second) => {
    advance(connection, instance.call('channelFinish', connection.handle, second));
    const introduction = Uint8Array.of(replicas.own, replicas.called);
    connection.send(instance.call('channelSeal', connection.handle, REPLICAS, introduction));
    connection.onFrame = (heartbeat) => {
      done(instance.call('channelOpen', connection.handle, heartbeat).message);
    };
  };
}

/** Answers a caller. The handshake is done when it has proved a key of the roster. */
export function answer(
  connection: Connection,
  endpoint: number,
  replica: number,
  done: (caller: number) => void,
): void {
  const { instance } = connection;
  connection.onFrame = (first) => {
    advance(connection, instance.call('channelAnswer', endpoint, first));
    connection.onFrame = (third) => {
      connection.handle = instance.call('channelAccept', endpoint, connection.handle, third);
      connection.onFrame = (fourth) => {
        const { topic, message } = instance.call('channelOpen', connection.handle, fourth);
        const [caller = 0, called, extra] = message;
        if (topic === REPLICAS && called === replica && extra === undefined) done(caller);
        else connection.close('The peer meant to reach another replica.');
      };
    };
  };
}

function advance(connection: Connection, { handle, frame }: HandshakeStep): void {
  connection.handle = handle;
  connection.send(frame);
}
