import { afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';

import { newWallet, passphrase, refusal, setClock } from '../../sdk/test/support/credentials.js';
import { card, policy, requester, reshare } from './support/accounts.js';
import { allLinked, durableCommittee, until } from './support/nodes.js';
import { startRelayedCommittee } from './support/relayed.js';

const [RELEASE, COMMIT] = [1, 2];
const isStep = (frame, step) => frame.type === 'enrolment' && frame.request[33] === step;
const credentials = [card];

let phone, laptop;
beforeAll(async () => void ([phone, laptop] = [await newWallet(), await newWallet()]));
afterEach(() => vi.useRealTimers());

async function relayed() {
  const net = await startRelayedCommittee({ credentials, policy });
  onTestFinished(net.close);
  return { ...net, request: requester(net.file) };
}

describe('a request that gets no card binds nothing', () => {
  test('when the policy refuses it', async () => {
    const { request, relays } = await relayed();
    await refusal(request(phone, 'typo'), 'refused');
    const sent = relays.flatMap(({ requests }) => requests);
    expect(sent.filter(({ type }) => type === 'enrolment')).toEqual([]);
    await request(laptop);
  });

  test('when an issuer is down, and a backup can still be restored', async () => {
    const { nodes, file } = await durableCommittee({ credentials, policy });
    const [request, first, second] = [requester(file), await newWallet(), await newWallet()];
    await nodes[2].stop();
    await until(() => nodes[0].issuer.status().enrolment.available === 2);
    expect(nodes[0].issuer.status()).toMatchObject({ ready: true, enrolment: { needed: 3 } });
    for (const wallet of [first, second]) await refusal(request(wallet), 'no-quorum');
    await second.import(await first.export(), { passphrase });

    await nodes[2].start();
    await allLinked(nodes, 1);
    await request(laptop);
  });

  test('for longer than minutes, when its wallet vanishes', async () => {
    const { request, relays } = await relayed();
    const lose = (frame) => (isStep(frame, COMMIT) || isStep(frame, RELEASE) ? undefined : frame);
    for (const relay of relays) relay.toIssuer = lose;
    await refusal(request(phone, 'Ada', { timeout: 4_000 }), 'no-quorum');
    for (const relay of relays) relay.toIssuer = (frame) => frame;
    expect((await refusal(request(laptop), 'refused')).message).toMatch(/is enrolling/);
    setClock(Date.now() + 301_000);
    await request(laptop);
  });
});

test('a commit that reached one issuer binds, and the same wallet finishes it later', async () => {
  const { request, relays } = await relayed();
  for (const relay of relays.slice(1))
    relay.toIssuer = (frame) => (isStep(frame, COMMIT) ? undefined : frame);
  await refusal(request(phone, 'Ada', { timeout: 4_000 }), 'no-quorum');
  for (const relay of relays) relay.toIssuer = (frame) => frame;
  setClock(Date.now() + 3600_000);
  expect((await refusal(request(laptop), 'refused')).message).toMatch(/belongs to another wallet/);
  await request(phone);
});

test('a wallet that keeps the grants of a released reservation gets no second secret', async () => {
  const { request, relays } = await relayed();
  let commit;
  // It sends a release in place of its commit.
  for (const relay of relays) {
    relay.toIssuer = (frame) => {
      if (!isStep(frame, COMMIT)) return frame;
      commit = frame.request;
      const reserve = relay.requests.find(({ type }) => type === 'enrolment').request;
      return { ...frame, request: Uint8Array.from(reserve).with(33, RELEASE) };
    };
  }
  await refusal(request(phone), 'no-quorum');
  for (const relay of relays) relay.toIssuer = (frame) => frame;
  await request(laptop);

  for (const relay of relays) {
    relay.answers.length = 0;
    relay.toIssuer = (frame) =>
      frame.type === 'enrolment' ? { ...frame, request: commit } : frame;
  }
  await refusal(request(phone), 'refused');
  for (const { answers } of relays) expect(answers.map(({ type }) => type)).not.toContain('reply');
});

test('of two wallets that enrol at once, at most one gets a card, and neither is a dead end', async () => {
  const { request } = await relayed();
  const first = await Promise.allSettled([request(phone), request(laptop)]);
  expect(first.filter(({ status }) => status === 'fulfilled').length).toBeLessThan(2);
  const got = (wallet) => request(wallet).then(Boolean, () => false);
  expect([await got(phone), await got(laptop)].sort()).toEqual([false, true]);
});

test('a member that joins refuses a second wallet, and keeps serving the first', async () => {
  const old = await durableCommittee({ size: 2, credentials, policy });
  await requester(old.file)(phone);
  const { file } = await reshare(old.file, old.nodes, [...old.nodes, { policy }]);
  const request = requester(file);
  await refusal(request(laptop), 'refused');
  await request(phone);
});

describe('after unenrol', () => {
  const unenrol = (nodes) =>
    Promise.all(nodes.map((node) => node.store((store) => store.unenrol('ada'))));

  test('the old wallet gets nothing once another has enrolled', async () => {
    const { nodes, file } = await durableCommittee({ size: 2, credentials, policy });
    const request = requester(file);
    await request(phone);
    expect([await unenrol(nodes), await unenrol(nodes)].flat()).toEqual([true, true, false, false]);
    // Until then it may come back.
    await request(phone);
    await refusal(request(laptop), 'refused');

    await unenrol(nodes);
    await request(laptop);
    expect((await refusal(request(phone), 'refused')).message).toMatch(/another wallet/);
  });

  test('not even from t issuers whose operators did not run it', async () => {
    const { nodes, file } = await durableCommittee({ size: 6, credentials, policy });
    await allLinked(nodes, 1);
    const request = requester(file);
    await request(phone);
    // So the wallet asks 1 and 2 first, which know the new wallet only while all the others say so.
    const random = vi.spyOn(Math, 'random').mockReturnValue(0);
    onTestFinished(() => random.mockRestore());
    expect(await unenrol(nodes.slice(2))).toEqual([true, true, true, true]);
    await request(laptop);
    await refusal(request(phone), 'refused');
    await nodes[5].stop();
    await refusal(request(phone), 'refused');
    await request(laptop);
  });
});
