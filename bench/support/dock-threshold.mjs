// Dock's threshold BBS with all parties in this process. Dock leaves the passing of messages to
// its caller.

import dock from '@docknetwork/crypto-wasm-ts';

const label = new TextEncoder().encode('benchmark committee');

const numbers = (count) => Array.from({ length: count }, (_, index) => index + 1);
const others = (count, id) => new Set(numbers(count).filter((other) => other !== id));
const orderedPairs = (parties) =>
  parties.flatMap((from) => parties.filter((to) => to !== from).map((to) => [from, to]));

function generateKeys(threshold, size, params) {
  const base = dock.FrostDkgParticipantG2.generatePublicKeyBaseFromBbsParams(params);
  const parties = numbers(size).map(
    (id) => new dock.FrostDkgParticipantG2(id, threshold, size, label),
  );
  const pairs = orderedPairs(parties);
  for (const party of parties) party.startRound1(base);
  for (const [from, to] of pairs) to.processReceivedMessageInRound1(from.round1Msg, base);
  for (const party of parties) party.finishRound1();
  for (const [from, to] of pairs) {
    to.processReceivedSharesInRound2(from.id, from.shares[to.id - 1], base);
  }
  for (const party of parties) party.finishRound2(base);
  return {
    shares: parties.map(({ secretKey }) => new dock.BBSSecretKey(secretKey)),
    publicKey: new dock.BBSPublicKey(parties[0].thresholdPublicKey),
  };
}

function runBaseOt(count, base) {
  const parties = numbers(count).map((id) => new dock.BaseOTParticipant(id, others(count, id)));
  const openings = parties.map((party) => party.start(base));
  for (const sender of parties) {
    for (const [id, senderKey] of openings[sender.id - 1]) {
      const receiver = parties[id - 1];
      const receiverKey = receiver.processSenderPublicKey(sender.id, senderKey, base);
      const challenges = sender.processReceiverPublicKey(id, receiverKey);
      sender.processResponses(id, receiver.processChallenges(sender.id, challenges));
    }
  }
  for (const party of parties) party.finish();
  return parties.map((party) => party.outputs);
}

/**
 * Sets up a committee, at the cost per party in `setup`. Its `sign` gives the mean time per signer
 * and mean bytes sent per peer.
 */
export async function prepareDockCommittee({ threshold, size, messageCount }) {
  await dock.initializeWasm();
  const params = dock.BBSSignatureParams.generate(messageCount, label);
  const gadget = dock.GadgetVector.generate(label);
  const base = new dock.PublicKeyBase(params.value.g1);
  const begun = performance.now();
  const { shares, publicKey } = generateKeys(threshold, size, params);
  const keyed = performance.now();
  const baseOt = runBaseOt(size, base);
  const [keysMs, otMs] = [(keyed - begun) / size, (performance.now() - keyed) / size];

  function sign(messages) {
    let bytes = 0;
    const send = (...parts) => {
      for (const { value } of parts) bytes += value.length;
      return parts;
    };
    const start = performance.now();
    const signers = numbers(threshold).map(
      (id) => new dock.ThresholdBbsSigner(id, others(threshold, id), threshold, 1, label),
    );
    const pairs = orderedPairs(signers);
    for (const signer of signers) signer.startRound1();
    for (const [from, to] of pairs) {
      to.processReceivedCommitments(from.id, ...send(from.comms, from.commsForZero.get(to.id)));
    }
    for (const [from, to] of pairs) {
      to.processReceivedShares(from.id, ...send(...from.getSharesForOtherSigner(to.id)));
    }
    for (const signer of signers) {
      signer.finishRound1(shares[signer.id - 1]);
      signer.startRound2(baseOt[signer.id - 1], gadget);
    }
    for (const [from, to] of pairs.filter(([from, to]) => from.msg1s.has(to.id))) {
      const reply = to.processReceivedMsg1(from.id, ...send(from.msg1s.get(to.id)), gadget);
      from.processReceivedMsg2(to.id, ...send(reply), gadget);
    }
    for (const signer of signers) signer.finishRound2();
    const parts = signers.map((signer) => signer.createSigShare(messages, 0, params, true));
    const signed = performance.now();

    const signature = dock.ThresholdBbsSigner.aggregateShares(parts);
    if (!signature.verify(messages, publicKey, params, true).verified) {
      throw new Error('its signature is wrong');
    }
    return {
      signerMs: (signed - start) / threshold,
      walletMs: performance.now() - signed,
      bytesPerPeer: bytes / pairs.length,
    };
  }
  return { setup: { ms: keysMs + otMs, keysMs, otMs }, sign };
}
