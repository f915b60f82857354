// A committee in one process, on the shipped binaries and without sockets, so that what is timed
// is the work of signers and wallet. The channel's encryption is left out, as it is for Dock.

import { randomBytes } from 'node:crypto';

import { COMMITTEE_VERSION as version } from '@quorate/sdk/internal/boundary';

import { backends } from './backends.mjs';
import { wallTime } from './harness.mjs';

const now = () => Math.floor(Date.now() / 1000);

function generateKeys(instance, threshold, size) {
  const identities = Array.from({ length: size }, () =>
    instance.call('identityOpen', randomBytes(32)),
  );
  const members = identities.map((id) => ({
    url: `ws://127.0.0.1/${id}`,
    replicas: [],
    identity: instance.call('identityPublic', id),
  }));
  const w3c = { reservesHeaders: true, types: [] };
  const roster = {
    version,
    threshold,
    members,
    issued: [],
    retired: [],
    marks: [],
    metadata: '',
    w3c,
  };
  const plan = { roster, parent: undefined, dealers: [], transfers: [] };
  let steps = identities.map((id, k) =>
    instance.call('ceremonyBegin', id, plan, k + 1, undefined, 0, 0),
  );
  const sent = ({ outbox }, to) => outbox.find(({ peer }) => peer === to).bytes;
  const secrets = [];
  let bytesPerPeer = 0;
  while (!steps[0].certificate) {
    bytesPerPeer += sent(steps[0], 2).length;
    steps = steps.map(({ handle }, k, all) => {
      const senders = [...all.keys()].filter((from) => from !== k);
      const inbox = senders.map((from) => ({ peer: from + 1, bytes: sent(all[from], k + 1) }));
      return instance.call('ceremonyAdvance', handle, identities[k], inbox);
    });
    for (const [k, { pending }] of steps.entries()) secrets[k] ??= pending?.secret;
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
  ];
  let bytes = 0;
  while (steps[0].handle) {
    bytes += steps[0].bytes.length;
    steps = steps.map(({ handle }, k, sent) =>
      instance.call('linkReceive', ends[k], handle, sent[1 - k].bytes),
    );
  }
  for (const [k, step] of steps.entries()) instance.call('signerAttach', ends[k], step.bytes);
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
    set.filter((from) => from !== to).map((from) => steps[from].messages[to - Number(to > from)]);

  function answer(requests, offers) {
    const firsts = set.map((k) => {
      const admitted = instance.call('requestAdmit', signers[k], requests[k], now());
      const checked = instance.call('requestCheck', signers[k], admitted.handle, undefined, now());
      return instance.call('sessionStart', signers[k], checked.handle, offers[k]?.handle, now());
    });
    const seconds = set.map((k) =>
      instance.call('sessionOpen', signers[k], firsts[k].handle, inbox(firsts, k)),
    );
    const replies = set.map((k) =>
      instance.call('sessionFinish', signers[k], seconds[k].handle, inbox(seconds, k)),
    );
    return { replies, messages: [firsts[0].messages[0], seconds[0].messages[0]] };
  }

  /** One request. The wallet's last step verifies the result, and throws if it is wrong. */
  function run(begin, finish, order, masked) {
    const started = clock();
    const offers = masked ? set.map((k) => instance.call('maskOfferNew', signers[k])) : [];
    const offered = clock();
    const issuers = set.map((k) => ({
      issuer: k + 1,
      replica: 1,
      token: '',
      maskOffer: offers[k]?.offer,
    }));
    const request = wallet.call(begin, committee, order, { now: now(), issuers });
    const asked = clock();
    const { replies, messages } = answer(request.messages, offers);
    const answered = clock();
    wallet.call(finish, request.handle, replies);
    const payloadPerPeer = messages.reduce((sum, { length }) => sum + length, 0);
    return {
      signerMs: (offered - started + answered - asked) / threshold,
      walletMs: asked - offered + clock() - answered,
      payloadPerPeer,
      bytesPerPeer: payloadPerPeer + messages.length * FRAMING,
      bytesToSigner: request.messages[0].length,
      bytesFromSigner: replies[0].length + (offers[0]?.offer.length ?? 0),
    };
  }

  return {
    setup: { ms: keysMs + otMs, keysMs, otMs, keyBytes, linkBytes },
    async sign({ messages, scheme = 'bbs', hidden = [], hideSignature = false }) {
      const setting = { scheme, suite: 'BLS12-381-SHA-256', header: new Uint8Array() };
      const order = { ...setting, messages, hidden, blinding: randomBytes(32) };
      return run('rawRequest', 'rawFinish', order, hideSignature);
    },
    evaluate: async (input) => run('evaluationRequest', 'evaluationFinish', input, true),
  };
}

/** Per message: the exchange's type and digest, the topic, Noise's tag, and a masked WebSocket header. */
const FRAMING = 33 + 1 + 16 + 8;
