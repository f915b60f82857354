// A process that runs one issuer of the built package, and takes the test's calls by message.

import { Issuer } from '@quorate/issuer';

import { readStanding } from '../../../packages/issuer/dist/store/revocations.js';
import { openStore } from '../../../packages/issuer/dist/store/store.js';

let issuer, storage, events, issued, turnedAway;

/** What another connection finds in the database. */
async function inStore(read) {
  const store = await openStore(storage, { create: false });
  return read(store).finally(() => store.close());
}

const calls = {
  ...globalThis.faults,
  async open({ accounts, ...options }) {
    [storage, events, issued, turnedAway] = [options.storage, [], 0, 0];
    issuer = await Issuer.listen({
      ...options,
      ...(accounts && {
        policy: { signIn: ({ token }) => ({ account: token }), decide: () => true },
      }),
      onError: ({ code, message }) => events.push({ type: 'error', code, message }),
      onEvent(event) {
        if (event.outcome === 'issued') issued++;
        if (event.cause === 'in-flight') turnedAway++;
        if (!['request', 'turned-away'].includes(event.type)) events.push(event);
      },
    });
  },
  close: () => issuer?.close(),
  generateKeys: (terms) => issuer.generateKeys(terms),
  reshare: (terms) => issuer.reshare(terms),
  refresh: (terms) => issuer.refresh(terms),
  revoke: (account) => issuer.revoke(account),
  reset: (account) => issuer.reset(account),
  revocations: (account) => issuer.revocations({ account }),
  card: () => issuer.card,
  file: () => issuer.file,
  status: () => issuer.status(),
  events: (type) => events.filter((event) => type === undefined || event.type === type),
  issued: () => issued,
  turnedAway: () => turnedAway,
  stored: () =>
    inStore(async (store) => {
      const summary = await store.summary();
      const chain = await store.chain(0, 64);
      return { ...summary, chain, counts: await store.counts(), audit: await store.audit(0, 1e5) };
    }),
  standing: (account) => inStore((store) => store.read((sql) => readStanding(sql, account))),
  async memory() {
    // Buffers are freed only after the collection that finds them.
    for (let pass = 0; pass < 3; pass++) {
      globalThis.gc();
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
    return process.memoryUsage();
  },
};

process.on('message', async ({ id, name, argument }) => {
  try {
    process.send({ id, value: await calls[name](argument) });
  } catch ({ code, message }) {
    process.send({ id, error: { code, message } });
  }
});
process.on('disconnect', () => process.exit());
