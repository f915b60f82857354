// Preloaded into each node with `--import`. It names every commit, and every send of a ceremony or
// an order, as a point, such as "write share #1", and kills the process after the chosen point.

import crypto from 'node:crypto';
import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';

import { Backups } from '../../../packages/issuer/dist/member/backups.js';
import { Channel, Topic } from '../../../packages/issuer/dist/mesh/channel.js';
import { SigningExchange } from '../../../packages/issuer/dist/signing/exchange.js';
import { Database } from '../../../packages/issuer/dist/store/database.js';

const RECEIPT_TIMEOUT = 20_000;
/** A byte of the OT extension in a session's first message. */
const EXTENSION_BYTE = 200;

let trace = [];
let fatal;
let cheats = false;
let lastAsked;

globalThis.faults = {
  /** Starts a new trace. Without `point`, the process survives. */
  killAfter(point) {
    [trace, fatal] = [[], point];
  },
  trace: () => trace,
  /** The peer that this node last asked to sign an order or a head. */
  lastAsked: () => lastAsked,
  cheatOnce() {
    cheats = true;
  },
};

function pass(what, beforeDeath) {
  const point = `${what} #${1 + trace.filter((each) => each.startsWith(`${what} #`)).length}`;
  trace.push(point);
  if (point !== fatal) return;
  beforeDeath?.();
  process.kill(process.pid, 'SIGKILL');
}

/** A file that all nodes of the test can find from the same contents. */
function fileFor(...contents) {
  const hash = contents.reduce((hash, part) => hash.update(part), crypto.createHash('sha256'));
  return join(process.env.FAULTS_FOLDER, hash.digest('hex'));
}

/** Names a transaction by its first change. */
function nameOf(statement, [first]) {
  const [, table] = /^\s*(?:INSERT INTO|UPDATE) issuer_(\w+)/.exec(statement) ?? [];
  if (table === 'revocation_state') return first;
  if (table !== 'order') return table;
  const { state, progress } = JSON.parse(first);
  return state === 'running' && progress ? 'progress' : `order ${state}`;
}

const { write } = Database.prototype;
Database.prototype.write = async function (work) {
  let name;
  const result = await write.call(this, (sql) =>
    work((statement, ...values) => {
      name ??= nameOf(statement, values);
      return sql(statement, ...values);
    }),
  );
  // Charges stay out of the trace, which would otherwise grow under load.
  if (name && name !== 'nonces') pass(`write ${name}`);
  return result;
};

// First before the acknowledgement, and then to erase the old share.
const { write: backUp } = Backups.prototype;
Backups.prototype.write = async function (signal) {
  await backUp.call(this, signal);
  pass('write backup');
};

const ceremonyChannels = new WeakSet();

function revocationMessage(channel, bytes) {
  const { notice, question, answer } = JSON.parse(Buffer.from(bytes));
  if (question?.type === 'sign') lastAsked = channel.peer;
  const type = (notice ?? question)?.type ?? (answer?.reply ? 'reply' : 'answer');
  return ceremonyChannels.has(channel) ? `handover ${type}` : type;
}

/** Names a message, by its topic. Those of an order name no peer, since signers are drawn at random. */
const SENDS = {
  [Topic.ceremony]: ({ peer }) => `round to ${peer}`,
  [Topic.refresh]: ({ peer }) => `call to ${peer}`,
  // Only on request, since under load each signature would leave receipts.
  ...(process.env.FAULTS_ORDERS && {
    [Topic.revocation]: revocationMessage,
    [Topic.signing]: () => 'signing',
  }),
};

/** It lists the receivers, since both ends of a channel may send the same bytes. */
const receiptFor = (channel, bytes) => fileFor(channel.binding, bytes);
const hasArrived = (receipt) =>
  existsSync(receipt) &&
  readFileSync(receipt, 'utf8')
    .split(' ')
    .some((pid) => pid && Number(pid) !== process.pid);

/** Blocks, so that this process does nothing more until the peer has the message. */
function awaitReceipt(receipt) {
  const deadline = Date.now() + RECEIPT_TIMEOUT;
  while (!hasArrived(receipt)) {
    if (Date.now() > deadline) {
      console.error('The message before the kill never arrived.');
      process.exit(1);
    }
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
  }
}

const { send, start } = Channel.prototype;
Channel.prototype.send = function (topic, bytes) {
  send.call(this, topic, bytes);
  if (topic === Topic.ceremony) ceremonyChannels.add(this);
  if (topic in SENDS)
    pass(`send ${SENDS[topic](this, bytes)}`, () => awaitReceipt(receiptFor(this, bytes)));
};
Channel.prototype.start = function (events) {
  const message = (topic, bytes) => {
    if (topic in SENDS) appendFileSync(receiptFor(this, bytes), `${process.pid} `);
    events.message(topic, bytes);
  };
  start.call(this, { ...events, message });
};

const { sendAndReceive } = SigningExchange.prototype;
SigningExchange.prototype.sendAndReceive = function (messages) {
  if (cheats) messages[0][EXTENSION_BYTE] ^= 1;
  cheats = false;
  return sendAndReceive.call(this, messages);
};

// Lets a node come back from a long outage at once.
const [{ now }, lead] = [Date, Number(process.env.FAULTS_CLOCK_LEAD ?? 0)];
if (lead) Date.now = () => now() + lead;

// Remembering scrypt's results saves half a second at each start.
const { scrypt } = crypto;
crypto.scrypt = (secret, salt, length, options, done) => {
  const file = fileFor(secret, salt);
  if (existsSync(file)) return done(null, readFileSync(file));
  scrypt(secret, salt, length, options, (error, key) => {
    if (!error) writeFileSync(file, key);
    done(error, key);
  });
};
syncBuiltinESMExports();
