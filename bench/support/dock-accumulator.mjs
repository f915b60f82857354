// Dock's positive accumulator (Vitto and Biryukov), from which revoked members are removed in batches.

import dock from '@docknetwork/crypto-wasm-ts';

const BATCH = 100;

/** Gives a function from the removals that a holder has missed, a multiple of 100, to its accumulator. */
export async function prepareDockAccumulator(revoked) {
  await dock.initializeWasm();
  const { PositiveAccumulator: Accumulator } = dock;
  const params = Accumulator.generateParams();
  const { secretKey, publicKey } = Accumulator.generateKeypair(params);
  const [member, ...others] = Array.from({ length: revoked + 1 }, (_, k) =>
    Accumulator.encodePositiveNumberAsAccumulatorMember(k + 1),
  );
  const accumulator = Accumulator.initialize(params, secretKey);
  await accumulator.addBatch([member, ...others]);

  const [witnesses, removals, updates] = [[await accumulator.membershipWitness(member)], [], []];
  while (others.length > 0) {
    const batch = others.splice(0, BATCH);
    removals.push(batch);
    updates.push(dock.VBWitnessUpdateInfo.new(accumulator.accumulated, [], batch, secretKey));
    await accumulator.removeBatch(batch);
    witnesses.push(await accumulator.membershipWitness(member));
  }
  const provingKey = Accumulator.generateMembershipProvingKey();
  const { accumulated } = accumulator;
  const statement = dock.Statement.vbAccumulatorMembership(
    params,
    publicKey,
    provingKey,
    accumulated,
  );

  return (missed) => {
    const since = removals.length - missed / BATCH;
    const [removed, published] = [removals.slice(since), updates.slice(since)];
    const added = removed.map(() => []);
    return {
      member,
      statement,
      witness() {
        const witness = new dock.VBMembershipWitness(witnesses[since].value);
        if (missed > 0)
          witness.updateUsingPublicInfoPostMultipleBatchUpdates(member, added, removed, published);
        return dock.Witness.vbAccumulatorMembership(member, witness);
      },
    };
  };
}
