// Two operators' folders and a wallet, as version 1 left them. Never rewrite these fixtures.
// The committee has signed its addresses, so this test needs the loopback ports 7461 and 7462.

import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { Issuer } from '@quorate/issuer';
import { Committee, memoryStore, Wallet } from '@quorate/sdk';
import { toHex } from '@quorate/sdk/internal/runtime';
import { expect, onTestFinished, test, vi } from 'vitest';

import { passphrase, setClock } from '../../sdk/test/support/credentials.js';
import { approve } from '../src/cli/commands/approve.js';
import { propose } from '../src/cli/commands/propose.js';
import { loadConfig } from '../src/cli/config/config.js';
import { loadPolicy } from '../src/cli/config/policy.js';
import { storageOf } from '../src/cli/config/storage.js';
import { readCardFile } from '../src/cli/proposals/proposal-file.js';
import { restore } from '../src/store/backup.js';

const sdkFixture = (name) =>
  fs.readFileSync(new URL(`../../sdk/test/fixtures/${name}`, import.meta.url));

/** From its database, or else from its backup. */
async function start(folder, more) {
  const config = await loadConfig(join(folder, 'quorate.yaml'), {});
  const [storage, policy] = [await storageOf(config), await loadPolicy(config)];
  if (fs.existsSync(storage.database)) fs.chmodSync(storage.database, 0o600);
  else await restore(storage, fs.readFileSync(join(folder, 'quorate.backup')));
  const { url, listen, threads, evaluation, quotas, refresh } = config;
  const options = { ...listen, url, threads, evaluation, quotas, refresh, storage, policy };
  const node = await Issuer.listen({ ...options, ...more });
  onTestFinished(() => node.close());
  return node;
}

test('a deployment of version 1 goes on where it stopped', async () => {
  const { committee: first, request } = JSON.parse(String(sdkFixture('presentation-v1.json')));
  setClock((request.time + 3600) * 1000);
  const folder = fs.mkdtempSync(join(tmpdir(), 'quorate-stored-'));
  onTestFinished(() => (vi.useRealTimers(), fs.rmSync(folder, { recursive: true })));
  fs.cpSync(join(import.meta.dirname, 'fixtures/deployment-v1'), folder, { recursive: true });
  // Its policy would sign any values, so it needs the changelog's edit.
  const stored = fs.readFileSync(join(folder, 'a/quorate.db'));
  await expect(start(join(folder, 'a'))).rejects.toThrow('`decide: () => true`');
  expect(fs.readFileSync(join(folder, 'a/quorate.db')).equals(stored)).toBe(true);
  // Under another name, since this process has loaded the first.
  const policy = fs.readFileSync(join(folder, 'policy.mjs'), 'utf8');
  fs.writeFileSync(join(folder, 'edited.mjs'), policy.replace(/ };$/m, ', decide: () => true };'));
  for (const path of ['a', 'b'].map((name) => join(folder, name, 'quorate.yaml')))
    fs.writeFileSync(path, fs.readFileSync(path, 'utf8').replace('policy.mjs', 'edited.mjs'));
  const nodes = [await start(join(folder, 'a')), await start(join(folder, 'b'))];
  await vi.waitUntil(() => nodes.every((node) => node.status().ready), { timeout: 60_000 });

  // The cards made the first epoch, from which the stored chain leads to the second.
  const cards = ['a', 'b'].map((name) => readCardFile(join(folder, name, 'card.json')));
  expect(first.issuers).toMatchObject(await Promise.all(cards));
  const committee = await Committee.connect(first);
  onTestFinished(() => committee.close());
  expect(committee.file.epoch).toBe(2);
  expect(committee.file).toEqual(
    JSON.parse(fs.readFileSync(join(folder, 'a/committee.json'), 'utf8')),
  );

  const token = 'ada';
  const { output } = await committee.evaluate({ input: Uint8Array.of(1), token });
  expect(toHex(output)).toBe('35e8f1530c29a511f967c11877686e1a02ce5d5e5fcb77e07271dd42542d6472');

  // The quota is used up, so only the stored draft gets a ticket, and with the stored enrolment.
  const store = memoryStore();
  await store.replace(undefined, new Uint8Array(sdkFixture('wallet-v1.bin')));
  const wallet = await Wallet.open({ passphrase, store });
  const onProgress = vi.fn();
  const ticket = (seat) =>
    wallet.request({ committee, token, type: 'ticket', attributes: { seat }, onProgress });
  expect((await ticket(8)).attributes).toEqual({ seat: 8 });
  expect(onProgress).not.toHaveBeenCalledWith({ step: 'enrolling' });
  await expect(ticket(9)).rejects.toMatchObject({ code: 'refused' });

  // Its key may have signed anything, until the operators say otherwise.
  const pass = { type: 'pass', w3c: true, revocable: false, attributes: {} };
  const credentials = [...first.credentials, pass];
  const reshare = (options) => Promise.all(nodes.map((node) => node.reshare(options)));
  expect((await reshare({}))[0]).not.toHaveProperty('reservesW3cHeaders');
  await expect(reshare({ credentials })).rejects.toThrow('neverSignedRaw: true');
  const config = { ...(await loadConfig(join(folder, 'a/quorate.yaml'), {})), credentials };
  const out = join(folder, 'proposal.json');
  await propose(config, [], { out });
  await expect(approve(config, out, {})).rejects.toThrow('--never-signed-raw');
  await expect(approve(config, out, { neverSignedRaw: true })).rejects.toThrow('--fingerprint');
  await nodes[1].close();
  nodes[1] = await start(join(folder, 'b'), { rawSigning: true });
  const affirmed = { credentials, neverSignedRaw: true };
  await expect(nodes[1].reshare(affirmed)).rejects.toThrow('has rawSigning on');
  await nodes[1].close();
  nodes[1] = await start(join(folder, 'b'));
  const [file] = await reshare(affirmed);
  expect(file.reservesW3cHeaders).toBe(true);
  const current = await Committee.connect(file);
  onTestFinished(() => current.close());
  const held = await wallet.request({ committee: current, token, type: pass, attributes: {} });
  expect(held.w3c).toBeDefined();
});
