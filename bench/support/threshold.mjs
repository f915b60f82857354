// A committee in one process, on the shipped binaries and without sockets, so that what is timed
// is the work of signers and wallet. The channel's encryption is left out, as it is for Dock.

import { randomBytes } from 'node:crypto';

import { credentials, packMessages, Reader, readStep, Writer } from '@quorate/sdk/internal';

import { issuerArea } from '../../packages/issuer/dist/engine.js';

const now = () => Math.floor(Date.now() / 1000);

function generateKeys(engine, threshold, size) {
  const identities = Array.from({ length: size }, () =>
    engine.call('identityOpen', randomBytes(32)),
  );
  const plan = new Writer()
    .count(threshold)
    .list(identities, (writer, id) =>
      writer.text(`ws://127.0.0.1/${id}`).count(0).array(engine.call('identityPublic', id)),
    )
    .count(0)
    .u8(0)
    .finish();
  const read = (bytes) =>
    Reader.whole(bytes, (reader) => ({
      handle: reader.u32(),
      outbox: new Map(reader.list(size, () => [reader.count(), reader.bytes()])),
      share: reader.optional(() => ({
        epoch: reader.u32(),
        digest: reader.array(32),
        secret: reader.bytes(),
      })),
      certificate: reader.optional(() => reader.bytes()),
    }));
  let steps = identities.map((id, k) =>
    read(engine.call('ceremonyBegin', id, plan, k + 1, undefined, 0, 0)),
  );
  const secrets = [];
  while (!steps[0].certificate) {
    steps = steps.map(({ handle }, k, all) => {
      const senders = [...all.keys()].filter((from) => from !== k);
      const inbox = new Writer().list(senders, (writer, from) =>
        writer.count(from + 1).bytes(all[from].outbox.get(k + 1)),
      );
      return read(engine.call('ceremonyAdvance', handle, identities[k], inbox.finish()));
    });
    for (const [k, { share }] of steps.entries()) secrets[k] ??= share?.secret;
  }
  return {
    signers: secrets.map((secret) => engine.call('signerOpen', steps[0].certificate, secret, 1)),
    certificate: steps[0].certificate,
  };
}

function link(engine, signers, a, b) {
  const channel = randomBytes(32);
  const ends = [signers[a], signers[b]];
  let steps = [
    engine.call('linkOpen', ends[0], b + 1, 1, channel),
    engine.call('linkOpen', ends[1], a + 1, 1, channel),
  ].map(readStep);
  while (steps[0].handle !== 0) {
    steps = steps.map(({ handle }, k, sent) =>
      readStep(engine.call('linkReceive', ends[k], handle, sent[1 - k].messages[0])),
    );
  }
  for (const [k, { messages }] of steps.entries())
    engine.call('signerAttach', ends[k], messages[0]);
}

/** Generates keys and links. The first `threshold` issuers sign. */
export async function prepareCommittee({ threshold, size }) {
  const [engine, wallet] = [await issuerArea.instantiate(), await credentials.shared()];
  const { signers, certificate } = generateKeys(engine, threshold, size);
  for (let b = 0; b < size; b++) for (let a = 0; a < b; a++) link(engine, signers, a, b);
  const committee = wallet.call('committeeOpen', certificate);
  const set = [...signers.keys()].slice(0, threshold);
  const inbox = (steps, to) =>
    packMessages(
      set.filter((from) => from !== to).map((from) => steps[from].messages[to - Number(to > from)]),
    );

  function answer(requests, greetings) {
    const firsts = set.map((k) => {
      const facts = engine.call('requestAdmit', signers[k], requests[k], now());
      const admitted = Reader.whole(facts.subarray(-4), (reader) => reader.u32());
      const view = engine.call('requestCheck', signers[k], admitted, undefined, now());
      const checked = Reader.whole(view.subarray(0, 4), (reader) => reader.u32());
      const greeting = greetings[k]?.handle;
      return readStep(engine.call('sessionStart', signers[k], checked, greeting, now()));
    });
    const seconds = set.map((k) =>
      readStep(engine.call('sessionOpen', signers[k], firsts[k].handle, inbox(firsts, k))),
    );
    const replies = set.map((k) =>
      engine.call('sessionFinish', signers[k], seconds[k].handle, inbox(seconds, k)),
    );
    return { replies, messages: [firsts[0].messages[0], seconds[0].messages[0]] };
  }

  /** One request. The wallet's last step verifies the result, and throws if it is wrong. */
  function run(begin, finish, order, masked) {
    const started = performance.now();
    const greetings = masked
      ? set.map((k) => readStep(engine.call('greetingNew', signers[k])))
      : [];
    const greeted = performance.now();
    const route = new Writer().u64(now()).list(set, (writer, k) =>
      writer
        .u32(k + 1)
        .u8(1)
        .text('')
        .optional(greetings[k], (_, { messages }) => writer.bytes(messages[0])),
    );
    const request = readStep(wallet.call(begin, committee, order, route.finish()));
    const asked = performance.now();
    const { replies, messages } = answer(request.messages, greetings);
    const answered = performance.now();
    wallet.call(finish, request.handle, packMessages(replies));
    return {
      signerMs: (greeted - started + answered - asked) / threshold,
      walletMs: asked - greeted + performance.now() - answered,
      bytesPerPeer: messages.reduce((sum, { length }) => sum + length + FRAMING, 0),
      bytesToSigner: request.messages[0].length,
      bytesFromSigner: replies[0].length + (greetings[0]?.messages[0].length ?? 0),
    };
  }

  return {
    async sign({ messages, hidden = [], hideSignature = false }) {
      const order = new Writer().u8(0).u8(0).bytes(new Uint8Array());
      order
        .array(packMessages(messages))
        .list(hidden, (writer, position) => writer.count(position))
        .array(randomBytes(32));
      return run('rawRequest', 'rawFinish', order.finish(), hideSignature);
    },
    evaluate: async (input) => run('evaluationRequest', 'evaluationFinish', input, true),
  };
}

/** Per message: the exchange's type and digest, the topic, Noise's tag, and a masked WebSocket header. */
const FRAMING = 33 + 1 + 16 + 8;
