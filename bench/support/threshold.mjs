// A committee in one process, on the shipped binaries and without sockets, so that what is timed
// is the work of signers and wallet. The channel's encryption is left out, as it is for Dock.

import { randomBytes } from 'node:crypto';

import { packMessages, readStep, SCHEMES } from '@quorate/sdk/internal/protocol';
import { Reader, Writer } from '@quorate/sdk/internal/runtime';

import { backends } from './backends.mjs';
import { wallTime } from './harness.mjs';

const now = () => Math.floor(Date.now() / 1000);

function generateKeys(instance, threshold, size) {
  const identities = Array.from({ length: size }, () =>
    instance.call('identityOpen', randomBytes(32)),
  );
  const plan = new Writer()
    .u8(2)
    .count(threshold)
    .list(identities, (writer, id) =>
      writer.text(`ws://127.0.0.1/${id}`).count(0).array(instance.call('identityPublic', id)),
    )
    .count(0)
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
    read(instance.call('ceremonyBegin', id, plan, k + 1, undefined, 0, 0)),
  );
  const secrets = [];
  let bytesPerPeer = 0;
  while (!steps[0].certificate) {
    bytesPerPeer += steps[0].outbox.get(2).length;
    steps = steps.map(({ handle }, k, all) => {
      const senders = [...all.keys()].filter((from) => from !== k);
      const inbox = new Writer().list(senders, (writer, from) =>
        writer.count(from + 1).bytes(all[from].outbox.get(k + 1)),
      );
      return read(instance.call('ceremonyAdvance', handle, identities[k], inbox.finish()));
    });
    for (const [k, { share }] of steps.entries()) secrets[k] ??= share?.secret;
  }
  return {
    signers: secrets.map((secret) => instance.call('signerOpen', steps[0].certificate, secret, 1)),
    certificate: steps[0].certificate,
    bytesPerPeer,
  };
}

/** Links two signers, and gives the bytes that one of them sent. */
function link(instance, signers, a, b) {
  const channel = randomBytes(32);
  const ends = [signers[a], signers[b]];
  let steps = [
    instance.call('linkOpen', ends[0], b + 1, 1, channel),
    instance.call('linkOpen', ends[1], a + 1, 1, channel),
  ].map(readStep);
  let bytes = 0;
  while (steps[0].handle !== 0) {
    bytes += steps[0].messages[0].length;
    steps = steps.map(({ handle }, k, sent) =>
      readStep(instance.call('linkReceive', ends[k], handle, sent[1 - k].messages[0])),
    );
  }
  for (const [k, { messages }] of steps.entries())
    instance.call('signerAttach', ends[k], messages[0]);
  return bytes;
}

/** Generates keys and links, at the cost per issuer in `setup`. The first `threshold` issuers sign. */
export async function prepareCommittee({
  threshold,
  size,
  backend = backends.WebAssembly,
  clock = wallTime,
}) {
  const [instance, wallet] = [await backend.issuer(), await backend.wallet()];
  const begun = clock();
  const { signers, certificate, bytesPerPeer: keyBytes } = generateKeys(instance, threshold, size);
  const keyed = clock();
  let linkBytes;
  for (let b = 0; b < size; b++)
    for (let a = 0; a < b; a++) linkBytes = link(instance, signers, a, b);
  const [keysMs, otMs] = [(keyed - begun) / size, (clock() - keyed) / size];
  const committee = wallet.call('committeeOpen', certificate);
  const set = [...signers.keys()].slice(0, threshold);
  const inbox = (steps, to) =>
    packMessages(
      set.filter((from) => from !== to).map((from) => steps[from].messages[to - Number(to > from)]),
    );

  function answer(requests, greetings) {
    const firsts = set.map((k) => {
      const facts = instance.call('requestAdmit', signers[k], requests[k], now());
      const admitted = Reader.whole(facts.subarray(-4), (reader) => reader.u32());
      const view = instance.call('requestCheck', signers[k], admitted, undefined, now());
      const checked = Reader.whole(view.subarray(0, 4), (reader) => reader.u32());
      const greeting = greetings[k]?.handle;
      return readStep(instance.call('sessionStart', signers[k], checked, greeting, now()));
    });
    const seconds = set.map((k) =>
      readStep(instance.call('sessionOpen', signers[k], firsts[k].handle, inbox(firsts, k))),
    );
    const replies = set.map((k) =>
      instance.call('sessionFinish', signers[k], seconds[k].handle, inbox(seconds, k)),
    );
    return { replies, messages: [firsts[0].messages[0], seconds[0].messages[0]] };
  }

  /** One request. The wallet's last step verifies the result, and throws if it is wrong. */
  function run(begin, finish, order, masked) {
    const started = clock();
    const greetings = masked
      ? set.map((k) => readStep(instance.call('greetingNew', signers[k])))
      : [];
    const greeted = clock();
    const route = new Writer().u64(now()).list(set, (writer, k) =>
      writer
        .u32(k + 1)
        .u8(1)
        .text('')
        .optional(greetings[k], (_, { messages }) => writer.bytes(messages[0])),
    );
    const request = readStep(wallet.call(begin, committee, order, route.finish()));
    const asked = clock();
    const { replies, messages } = answer(request.messages, greetings);
    const answered = clock();
    wallet.call(finish, request.handle, packMessages(replies));
    const payloadPerPeer = messages.reduce((sum, { length }) => sum + length, 0);
    return {
      signerMs: (greeted - started + answered - asked) / threshold,
      walletMs: asked - greeted + clock() - answered,
      payloadPerPeer,
      bytesPerPeer: payloadPerPeer + messages.length * FRAMING,
      bytesToSigner: request.messages[0].length,
      bytesFromSigner: replies[0].length + (greetings[0]?.messages[0].length ?? 0),
    };
  }

  return {
    setup: { ms: keysMs + otMs, keysMs, otMs, keyBytes, linkBytes },
    async sign({ messages, scheme = 'bbs', hidden = [], hideSignature = false }) {
      const order = new Writer().u8(SCHEMES.indexOf(scheme)).u8(0).bytes(new Uint8Array());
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
