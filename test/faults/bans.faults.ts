import { expect, onTestFinished, test, vi } from 'vitest';

import { Connection } from '../../packages/sdk/src/committee/connection.js';
import { allLinked, callAll, generateKeys, startNodes } from './support/cluster.js';
import { isShort, seeded, times } from './support/form.mjs';
import { askRaw } from './support/sockets.mjs';
import { connect, outcomeOf, sign, signOnce } from './support/wallets.js';

test('a peer that fails an OT check stays banned across kill -9', async () => {
  const nodes = await startNodes(3);
  const [cheat, witness, third] = nodes;
  const file = await generateKeys(nodes);
  await third.stop();
  await cheat.call('cheatOnce');
  await witness.call('killAfter', 'write bans #1');
  expect(await outcomeOf(signOnce(file))).toBe('no-quorum');
  expect(await witness.exited).toBe('SIGKILL');

  await cheat.kill();
  await Promise.all(nodes.map((node) => node.start()));
  await expect
    .poll(async () => (await witness.call('status')).links.map(({ state }) => state))
    .toEqual(['banned', 'up']);
  const { bans } = await witness.call('stored');
  expect(bans).toMatchObject([{ peer: file.issuers[0].identity.slice(0, 64) }]);
  expect(await signOnce(file)).toContain(3);
  await third.stop();
  expect(await outcomeOf(signOnce(file))).toBe('no-quorum');
  expect(await witness.call('events', 'link')).not.toContainEqual(
    expect.objectContaining({ issuer: 1, up: true }),
  );
});

test('no wallet gets an honest peer banned', async () => {
  const nodes = await startNodes(2);
  const file = await generateKeys(nodes);
  const wallet = await connect(file);
  const { below, bytes } = seeded('wallets that cheat');

  const { ask } = Connection.prototype;
  let change = (request, _issuer) => request;
  const spy = vi.spyOn(Connection.prototype, 'ask').mockImplementation(function (asked, ...rest) {
    if (asked.type === 'offer') return ask.call(this, asked, ...rest);
    const request = change(Uint8Array.from(asked.request), this.issuer);
    return ask.call(this, { ...asked, request }, ...rest);
  });
  onTestFinished(() => spy.mockRestore());
  /** Makes a request, and gives each signer's part. With `withhold`, no signer gets it. */
  const record = async (withhold) => {
    const parts = [];
    change = (request, issuer) => ((parts[issuer - 1] = request), withhold ? bytes(1) : request);
    expect((await outcomeOf(sign(wallet, file))) === 'signed').toBe(!withhold);
    return parts;
  };
  const [used, unused] = [await record(false), await record(true)];

  const flip = (request) => ((request[below(request.length)] ^= 1 << below(8)), request);
  const toOne = (edit) => (request, issuer) => (issuer === 1 ? edit(request) : request);
  const CHEATS = {
    'different requests': [false, toOne(() => unused[0])],
    'a replay to one': [false, toOne(() => used[0])],
    'a replay to both': [false, (_, issuer) => used[issuer - 1]],
    'a flipped bit for one': [false, toOne(flip)],
    'flipped bits for both': [false, flip],
    'a request cut short': [false, toOne((request) => request.slice(0, below(request.length)))],
    'a bad extension in the mask': [true, toOne((request) => request.fill(1, -5_000, -1_000))],
    'a bad check value in the mask': [true, (request) => request.fill(1, -48, -40)],
    'a flipped bit in the mask': [true, toOne(flip)],
  };
  for (const [name, [hideSignature, cheat]] of Object.entries(CHEATS)) {
    let changed = 0;
    change = (...args) => (changed++, cheat(...args));
    const count = (isShort ? 4 : 24) / (hideSignature ? 2 : 1);
    const timeout = hideSignature ? 10_000 : 1_500;
    const outcomes = await Promise.all(
      times(count, () => outcomeOf(sign(wallet, file, { hideSignature, timeout }))),
    );
    expect(changed, name).toBeGreaterThanOrEqual(2 * count);
    expect(outcomes, name).not.toContain('signed');
    expect(await callAll(nodes, 'events', 'ban'), name).toEqual([[], []]);
  }
  spy.mockRestore();
  for (const events of await callAll(nodes, 'events', 'link'))
    expect(events).toMatchObject([{ up: true }]);

  // The restarted node remembers the used request only through its store.
  await nodes[0].kill();
  await nodes[0].start();
  await allLinked(nodes);
  expect((await askRaw(file.issuers[0].url, used[0])).code).toBe('replayed');
  for (const { bans } of await callAll(nodes, 'stored')) expect(bans).toEqual([]);
  expect(await signOnce(file, { hideSignature: true })).toEqual([1, 2]);
});
