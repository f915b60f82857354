import { getEventListeners } from 'node:events';
import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { Committee, memoryStore, Verifier, Wallet } from '@quorate/sdk';
import * as falcon from '@quorate/sdk/falcon';
import { fileStore } from '@quorate/sdk/node';
import { lock } from 'proper-lockfile';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';

import { startRelayedCommittee } from '../../issuer/test/support/relayed.js';
import { Handle } from '../src/committee/handle.js';
import { ada, idCard, newWallet, origin, passphrase, refusal } from './support/credentials.js';

const messages = [Uint8Array.of(1)];
const reason = new Error('The user left.');
const never = () => new Promise(() => undefined);
/** Longer than a test may take, so that only the signal can end a call. */
const timeout = 600_000;
const until = (condition) => vi.waitUntil(condition, { timeout: 60_000 });

afterEach(() => void vi.restoreAllMocks());

/** Starts a call, aborts it once it is stuck, and checks how it ends. */
async function abort(start, isStuck) {
  const controller = new AbortController();
  const ending = refusal(start(controller.signal), 'closed');
  await until(isStuck);
  controller.abort(reason);
  expect((await ending).cause).toBe(reason);
  await until(() => getEventListeners(controller.signal, 'abort').length === 0);
}

async function start(options) {
  const net = await startRelayedCommittee({ size: 2, credentials: [idCard], ...options });
  onTestFinished(net.close);
  const committee = await Committee.connect(net.file);
  onTestFinished(() => committee.close());
  /** Keeps back issuer 1's answers to requests of a type. */
  const withhold = (type) => {
    const relay = net.issuer(1);
    const held = [];
    relay.toWallet = (frame) => {
      const asked = relay.requests.findLast(({ id }) => id === frame.id);
      return asked?.type === type && frame.type === 'reply' ? void held.push(frame) : frame;
    };
    return { isStuck: () => held.length > 0, end: () => (relay.toWallet = (frame) => frame) };
  };
  return { ...net, committee, withhold };
}

describe('a committee', () => {
  test('that is aborted while it connects releases all that it opened', async () => {
    const { file, issuer } = await start();
    const silence = (issuer(1).toWallet = vi.fn());
    const release = vi.spyOn(Handle.prototype, 'release');
    await abort(
      (signal) => Committee.connect(file, { signal, timeout }),
      () => silence.mock.calls.length > 0,
    );
    expect(release).toHaveBeenCalledOnce();
  });

  test.each([
    ['sign', { messages }, 'request'],
    ['evaluate', { input: messages[0] }, 'masked'],
  ])('stops waiting for signers in %s, and releases its state', async (call, options, type) => {
    const { committee, withhold } = await start();
    const { isStuck, end } = withhold(type);
    const release = vi.spyOn(Handle.prototype, 'release');
    await abort((signal) => committee[call]({ ...options, signal, timeout }), isStuck);
    expect(release).toHaveBeenCalledOnce();
    end();
    expect((await committee[call](options)).signers).toEqual([1, 2]);
  });

  test('sends nothing for a signal that has aborted, or for what is no signal', async () => {
    const { committee, issuer } = await start();
    await refusal(committee.sign({ messages, signal: AbortSignal.abort() }), 'closed');
    for (const signal of [null, new AbortController()])
      await refusal(committee.sign({ messages, signal }), 'invalid-argument');
    expect(issuer(1).requests.filter(({ type }) => type === 'request')).toEqual([]);
  });

  test('leaves no listener on the signal of a call that succeeds', async () => {
    const { committee } = await start();
    const { signal } = new AbortController();
    await committee.sign({ messages, signal });
    expect(getEventListeners(signal, 'abort')).toEqual([]);
  });
});

describe('a request for a credential', () => {
  const accounts = {
    policy: { signIn: ({ token }) => ({ account: token }), decide: () => true },
    quotas: { credentials: { limit: 1 } },
  };
  const card = { type: idCard, attributes: ada, token: 'ada' };

  test('that is aborted after its charge can be made again for free', async () => {
    const { committee, withhold } = await start(accounts);
    const wallet = await newWallet();
    const { isStuck, end } = withhold('request');
    await abort((signal) => wallet.request({ ...card, committee, signal, timeout }), isStuck);
    expect(await wallet.credentials()).toEqual([]);
    end();
    await wallet.request({ ...card, committee });
    await refusal(wallet.request({ ...card, committee }), 'refused');
  });

  test('that is aborted while it enrols gives up the reservations that it got', async () => {
    const { committee, issuer, withhold } = await start(accounts);
    withhold('enrolment');
    const wallet = await newWallet();
    let isGranted = false;
    const onProgress = ({ step }) => (isGranted ||= step === 'answered');
    await abort(
      (signal) => wallet.request({ ...card, committee, signal, timeout, onProgress }),
      () => isGranted,
    );
    const sent = () => issuer(2).requests.filter(({ type }) => type === 'enrolment');
    await until(() => sent().length === 2);
    // After the version and the committee's digest: 0 reserves, and 1 releases.
    expect(sent().map(({ request }) => request[33])).toEqual([0, 1]);
  });

  test('that is aborted before any grant has come leaves the account free', async () => {
    const { committee, relays } = await start(accounts);
    const held = [];
    const steps = ({ requests }) =>
      requests.filter(({ type }) => type === 'enrolment').map(({ request }) => request[33]);
    for (const relay of relays)
      relay.toWallet = (frame) =>
        frame.type === 'reply' && frame.id ? void held.push(frame) : frame;
    const wallet = await newWallet();
    await abort(
      (signal) => wallet.request({ ...card, committee, signal, timeout }),
      () => held.length === 2,
    );
    await until(() => held.length === 4);
    expect(relays.flatMap(steps)).toEqual([0, 1, 0, 1]);
    for (const relay of relays) relay.toWallet = (frame) => frame;
    await (await newWallet()).request({ ...card, committee });
  });
});

describe('a wallet', () => {
  test('stops waiting for its store in every call, and stays as it was', async () => {
    const { committee, file } = await start();
    const store = memoryStore();
    const wallet = await newWallet(store);
    const card = { committee, type: idCard, attributes: ada };
    const { id } = await wallet.request(card);
    const request = await new Verifier({ origin, trust: [file] }).createRequest({ type: idCard });
    const [backup, before] = [await wallet.export(), await store.read()];
    const read = vi.spyOn(store, 'read').mockImplementation(never);
    for (const call of [
      (signal) => Wallet.open({ passphrase, store, signal }),
      (signal) => wallet.request({ ...card, signal }),
      (signal) => wallet.credentials({ signal }),
      (signal) => wallet.remove(id, { signal }),
      (signal) => wallet.preview(request, { origin, signal }),
      (signal) => wallet.present(request, { origin, signal }),
      (signal) => wallet.changePassphrase('another long passphrase', { signal }),
      (signal) => wallet.export({ signal }),
      (signal) => wallet.import(backup, { passphrase, signal }),
    ]) {
      read.mockClear();
      await abort(call, () => read.mock.calls.length > 0);
    }
    read.mockRestore();
    expect(await store.read()).toEqual(before);
    expect(await wallet.credentials()).toHaveLength(1);
  });

  test('ends a request at its time-out when the store hangs, but stores what was issued in time', async () => {
    const { committee } = await start();
    const store = memoryStore();
    const wallet = await newWallet(store);
    const card = { committee, type: idCard, attributes: ada };
    const { read } = store;
    store.read = never;
    await refusal(wallet.request({ ...card, timeout: 100 }), 'timeout');

    store.read = read;
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'], shouldAdvanceTime: true });
    onTestFinished(() => void vi.useRealTimers());
    const slowly = () => (vi.advanceTimersByTime(timeout), read());
    const onProgress = ({ step }) => step === 'verifying' && (store.read = slowly);
    await wallet.request({ ...card, timeout, onProgress });
    store.read = read;
    expect(await wallet.credentials()).toHaveLength(1);
  });

  test('sees a write through, and lets the call behind it leave the queue', async () => {
    const store = memoryStore();
    const wallet = await newWallet(store);
    const { replace } = store;
    let finish;
    store.replace = (...args) => new Promise((end) => (finish = () => end(replace(...args))));
    const controller = new AbortController();
    const next = 'another long passphrase';
    const changing = wallet.changePassphrase(next, { signal: controller.signal });
    await abort(
      (signal) => wallet.credentials({ signal }),
      () => finish,
    );
    controller.abort();
    finish();
    await changing;
    expect(await wallet.credentials()).toEqual([]);
    await Wallet.open({ passphrase: next, store });
  });

  test("stops waiting for a file's lock, and makes no file", async () => {
    const folder = await mkdtemp(join(tmpdir(), 'quorate-abort-'));
    onTestFinished(() => rm(folder, { recursive: true }));
    const path = join(folder, 'wallet');
    const unlock = await lock(path, { realpath: false, stale: 2000 });
    onTestFinished(() => unlock());
    const store = fileStore(path);
    const replace = vi.spyOn(store, 'replace');
    await abort(
      (signal) => Wallet.open({ passphrase, store, signal }),
      () => replace.mock.calls.length > 0,
    );
    await refusal(replace.mock.results[0].value, 'closed');
    expect(await readdir(folder)).toEqual(['wallet.lock']);
  });
});

test('init stops waiting for a binary', async () => {
  const { init } = await import('@quorate/sdk/adaptor');
  await abort(
    (signal) => init(never(), { signal }),
    () => true,
  );
});

test("a verifier and an authenticator stop waiting for the app's store", async () => {
  const { file } = await start();
  let asked = 0;
  const hang = () => (asked++, never());
  const store = { add: hang, get: hang, remove: hang };
  const verifier = new Verifier({ origin, trust: [file], store });
  const request = await new Verifier({ origin, trust: [file] }).createRequest({ type: idCard });
  const authenticator = new falcon.Authenticator({ origin, store });
  const { secretKey, publicKey } = await falcon.generateKeyPair({ degree: 512 });
  const challenge = await new falcon.Authenticator({ origin }).createChallenge();
  const response = await falcon.respond({ secretKey, challenge, origin });
  for (const [index, call] of [
    (signal) => verifier.createRequest({ type: idCard, signal }),
    (signal) => verifier.verify('{}', { request, signal }),
    (signal) => authenticator.createChallenge({ signal }),
    (signal) => authenticator.authenticate({ publicKey, challenge, response, signal }),
  ].entries()) {
    await abort(call, () => asked > index);
  }
});
