// Passkeys against an authenticator in memory. The wallet app's tests use Chromium's.

import { createCipheriv, createHmac, hkdfSync, randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';

import { memoryStore, Wallet } from '@quorate/sdk';
import { swapRecordsOf, unwrapKey } from '@quorate/sdk/internal/wallet';
import { addPasskey, openWithPasskey, passkeyStatus, removePasskey } from '@quorate/sdk/passkey';
import fc from 'fast-check';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';

import { decodeRecord, encodeRecord } from '../src/passkey/record.js';
import { fromBackup } from '../src/vault/backup.js';
import { newState } from '../src/wallet/state.js';
import { vaultModule } from '../src/wasm/vault.js';
import { failure, forge, passphrase, storeUnder } from './support/vault.js';

const OTHER = 'cedar tulip radio sleet';
/** Where a vault has its identifier and its salt. */
const [ID_AT, SALT_AT] = [1, 29];

/** As on a security key, a passkey's function differs unless the user is verified. */
const prf = (id, input, verification = 'required') =>
  new Uint8Array(createHmac('sha256', id).update(verification).update(input).digest());
const answer = (rawId, prf) => ({ rawId, getClientExtensionResults: () => ({ prf }) });
const cancel = () => Promise.reject(new DOMException('No.', 'NotAllowedError'));

let create, get, discarded;
beforeEach(() => {
  create = vi.fn(async ({ publicKey }) =>
    answer(new Uint8Array(randomBytes(20)).buffer, { enabled: 'prf' in publicKey.extensions }),
  );
  get = vi.fn(async ({ publicKey: { allowCredentials, extensions, userVerification } }) => {
    const [{ id }] = allowCredentials;
    const first = prf(id, extensions.prf.eval.first, userVerification).buffer;
    return answer(id.buffer, { results: { first } });
  });
  discarded = vi.fn(async () => undefined);
  vi.stubGlobal('navigator', { credentials: { create, get } });
  vi.stubGlobal('PublicKeyCredential', { signalUnknownCredential: discarded });
  vi.stubGlobal('location', { hostname: 'wallet.example' });
});
afterEach(() => {
  vi.unstubAllGlobals();
  vi.restoreAllMocks();
});

async function plain(store = memoryStore()) {
  return { store, wallet: await Wallet.open({ passphrase, store }) };
}

async function enrolled() {
  const { store, wallet } = await plain();
  await addPasskey(wallet, { passphrase });
  get.mockClear();
  return { store, wallet, record: decodeRecord(await store.passkey.read()) };
}

const put = async (slot, bytes) => slot.replace(await slot.read(), bytes);
const putRecord = (store, record) => put(store.passkey, encodeRecord(record));
const fails = (call, ...how) => expect(call).rejects.toMatchObject(failure(...how));

test('either way opens a wallet, and the passkey needs one prompt and no Argon2id', async () => {
  const { store, wallet } = await plain();
  const vault = await store.read();
  expect(await passkeyStatus({ store })).toBe('none');
  await addPasskey(wallet, { passphrase, name: 'Library card' });
  expect(create.mock.calls[0][0].publicKey).toMatchObject({
    user: { name: 'Library card' },
    authenticatorSelection: { userVerification: 'required' },
  });
  expect(await store.read()).toEqual(vault);
  expect(await passkeyStatus({ store })).toBe('ready');

  get.mockClear();
  const derive = vi.spyOn(vaultModule, 'call');
  expect(await openWithPasskey({ store })).toMatchObject({ id: wallet.id, created: false });
  expect([get.mock.calls.length, derive.mock.calls.length]).toEqual([1, 0]);
  await Wallet.open({ passphrase, store });
  expect(derive).toHaveBeenCalledOnce();
});

test('a record of version 1, built from its description, opens a stored wallet', async () => {
  const vault = readFileSync(new URL('fixtures/wallet-v1.bin', import.meta.url));
  // What Argon2id makes of that wallet's passphrase.
  const key = Buffer.from(
    'eaa187cf7b1913fe1d90b3b8972f0a9f9bcb876cb420db6e1038d9bd35b37079',
    'hex',
  );
  const bound = Buffer.concat([ID_AT, SALT_AT].map((at) => vault.subarray(at, at + 16)));
  const [input, iv, id] = [Buffer.alloc(32, 1), Buffer.alloc(12, 2), Buffer.alloc(16, 3)];
  const wrapping = hkdfSync('sha256', prf(id, input), '', 'quorate/passkey/v1', 32);
  const cipher = createCipheriv('aes-256-gcm', Buffer.from(wrapping), iv).setAAD(bound);
  const wrapped = [cipher.update(key), cipher.final(), cipher.getAuthTag()];
  const store = memoryStore();
  await put(store, vault);
  await put(store.passkey, Buffer.concat([Buffer.of(1), bound, input, iv, ...wrapped, id]));
  expect(await (await openWithPasskey({ store })).credentials()).toHaveLength(2);
});

describe('a wallet that a passkey opened', () => {
  test('makes backups that hold no record and need no passkey', async () => {
    const { store } = await enrolled();
    const wallet = await openWithPasskey({ store });
    const [backup, own] = [await wallet.export(), await wallet.export({ passphrase: OTHER })];
    expect(fromBackup(backup)).toEqual(await store.read());
    get.mockClear();
    const elsewhere = memoryStore();
    await Wallet.restore(backup, { passphrase, store: elsewhere });
    await wallet.import(own, { passphrase: OTHER });
    expect(get).not.toHaveBeenCalled();
    expect(await passkeyStatus({ store: elsewhere })).toBe('none');
  });

  test('checks its passphrase, stores swaps, and seals their files under the passphrase', async () => {
    const { store, wallet: first } = await enrolled();
    const wallet = await openWithPasskey({ store });
    await wallet.checkPassphrase(passphrase);
    await fails(wallet.checkPassphrase(OTHER), 'wrong-passphrase');
    const swaps = { records: { one: {} } };
    await swapRecordsOf(wallet).update(() => swaps);
    expect(await swapRecordsOf(first).read()).toEqual(swaps);
    const { wrapped } = await swapRecordsOf(wallet).wrap('key');
    expect(await unwrapKey(wrapped, passphrase)).toBe('key');
  });

  test('takes a new passphrase, which voids the passkey until one is added again', async () => {
    const { store, record } = await enrolled();
    const wallet = await openWithPasskey({ store });
    await wallet.changePassphrase(OTHER);
    get.mockClear();
    expect(await passkeyStatus({ store })).toBe('stale');
    const [input, iv, wrapped] = [32, 12, 48].map((length) => new Uint8Array(length));
    expect(decodeRecord(await store.passkey.read())).toEqual({ ...record, input, iv, wrapped });
    await fails(openWithPasskey({ store }), 'no-credential', /change of passphrase/);
    expect(get).not.toHaveBeenCalled();

    await addPasskey(wallet, { passphrase: OTHER });
    await openWithPasskey({ store });
    const credentialId = Buffer.from(record.credentialId).toString('base64url');
    expect(discarded.mock.calls).toEqual([[{ rpId: 'wallet.example', credentialId }]]);
  });
});

describe('removing a passkey', () => {
  test('leaves a copy of its record useless, even with the new salt written in', async () => {
    const { store, wallet, record } = await enrolled();
    const otherTab = await openWithPasskey({ store });
    const onPassphrase = vi.fn();
    swapRecordsOf(wallet).listen({ onPassphrase }, new AbortController().signal);
    await removePasskey(wallet, { passphrase });
    expect(await passkeyStatus({ store })).toBe('none');
    expect([onPassphrase.mock.calls.length, discarded.mock.calls.length]).toEqual([1, 1]);
    await fails(otherTab.credentials(), 'wrong-passphrase', /passkey was removed/);
    await wallet.credentials();
    await Wallet.open({ passphrase, store });

    await putRecord(store, record);
    await fails(openWithPasskey({ store }), 'no-credential');
    await putRecord(store, { ...record, salt: (await store.read()).slice(SALT_AT, SALT_AT + 16) });
    await fails(openWithPasskey({ store }), 'damaged', /passkey's record/);
  });

  test('changes nothing with a wrong passphrase', async () => {
    const { store, wallet } = await enrolled();
    await fails(removePasskey(wallet, { passphrase: OTHER }), 'wrong-passphrase');
    await openWithPasskey({ store });
  });

  test('works under a passphrase that is too weak for a new wallet', async () => {
    const store = await storeUnder('weak', newState());
    const wallet = await Wallet.open({ passphrase: 'weak', store });
    await addPasskey(wallet, { passphrase: 'weak' });
    await removePasskey(wallet, { passphrase: 'weak' });
    expect(await passkeyStatus({ store })).toBe('none');
  });
});

describe('opening refuses', () => {
  test("another vault's record, even if it names this vault", async () => {
    const [own, other] = [await enrolled(), await enrolled()];
    await putRecord(own.store, other.record);
    expect(await passkeyStatus({ store: own.store })).toBe('none');
    await fails(openWithPasskey({ store: own.store }), 'no-credential', /no wallet with a passkey/);
    const { vaultId, salt } = own.record;
    await putRecord(own.store, { ...other.record, vaultId, salt });
    await fails(openWithPasskey({ store: own.store }), 'damaged', /passkey's record/);
  });

  test.each([
    ['vaultId', ID_AT],
    ['salt', SALT_AT],
  ])('a %s that was changed in both the vault and the record', async (field, at) => {
    const { store, record } = await enrolled();
    await put(
      store,
      forge(await store.read(), (body) => (body[at] ^= 1)),
    );
    record[field][0] ^= 1;
    await putRecord(store, record);
    // Without the associated data, the key would unwrap and the vault would be blamed.
    await fails(openWithPasskey({ store }), 'damaged', /passkey's record/);
  });

  test.each(['wrapped', 'iv', 'input', 'credentialId'])('a changed %s', async (field) => {
    const { store, record } = await enrolled();
    record[field][0] ^= 1;
    await putRecord(store, record);
    await fails(openWithPasskey({ store }), 'damaged', /passkey's record/);
    await Wallet.open({ passphrase, store });
  });

  test('a passkey that is removed during its prompt', async () => {
    const { store, wallet } = await enrolled();
    const honest = get.getMockImplementation();
    get.mockImplementationOnce((options) =>
      removePasskey(wallet, { passphrase }).then(() => honest(options)),
    );
    await fails(openWithPasskey({ store }), 'wrong-passphrase');
  });

  test('an empty store, and leaves it empty', async () => {
    const store = memoryStore();
    await fails(openWithPasskey({ store }), 'no-credential');
    expect([await store.read(), await passkeyStatus({ store })]).toEqual([undefined, 'none']);
  });

  test('a cancel, an answer without the secret and an abort, each by its name', async () => {
    const { store } = await enrolled();
    get.mockImplementationOnce(cancel);
    await fails(openWithPasskey({ store }), 'refused');
    get.mockResolvedValueOnce(answer(new ArrayBuffer(1), {}));
    await fails(openWithPasskey({ store }), 'unsupported-runtime', /prf/);
    const controller = new AbortController();
    get.mockImplementationOnce(async ({ signal }) => (controller.abort(), signal.throwIfAborted()));
    await fails(openWithPasskey({ store, signal: controller.signal }), 'closed');
    await openWithPasskey({ store });
  });
});

describe('adding stores nothing', () => {
  async function expectNothing(prepare, ...how) {
    const { store, wallet } = await plain();
    const given = (await prepare(wallet)) ?? passphrase;
    await fails(addPasskey(wallet, { passphrase: given }), ...how);
    expect(await store.passkey.read()).toBeUndefined();
    return store;
  }

  test('and shows no prompt for a wrong passphrase or a closed wallet', async () => {
    await expectNothing(() => OTHER, 'wrong-passphrase');
    await expectNothing((wallet) => wallet.close(), 'closed');
    expect(create).not.toHaveBeenCalled();
  });

  test('for a passkey without PRF or a cancel, and discards a passkey that was made', async () => {
    const without = answer(new ArrayBuffer(1), { enabled: false });
    await expectNothing(() => void create.mockResolvedValueOnce(without), 'unsupported-runtime');
    await expectNothing(() => void create.mockImplementationOnce(cancel), 'refused');
    await expectNothing(() => void get.mockImplementationOnce(cancel), 'refused');
    expect(discarded).toHaveBeenCalledTimes(2);
  });

  test('if the passphrase changes during the prompts', async () => {
    const honest = create.getMockImplementation();
    const meanwhile = (wallet) => (options) =>
      wallet.changePassphrase(OTHER).then(() => honest(options));
    await expectNothing((wallet) => void create.mockImplementationOnce(meanwhile(wallet)), 'busy');
  });

  test.each([
    ['location', { hostname: '127.0.0.1' }, /IP address/],
    ['location', { hostname: '[::1]' }, /IP address/],
    ['PublicKeyCredential', undefined, /browser/],
    ['PublicKeyCredential', { getClientCapabilities: () => ({ 'extension:prf': false }) }, /prf/],
  ])('where %s is %o', async (name, value, message) => {
    vi.stubGlobal(name, value);
    const store = await expectNothing(() => undefined, 'unsupported-runtime', message);
    expect(await passkeyStatus({ store })).toBe('unsupported');
  });

  test('over a working passkey, or in a store with no place for it', async () => {
    const { store, wallet } = await enrolled();
    await fails(addPasskey(wallet, { passphrase }), 'invalid-argument', /Remove/);
    const { wallet: bare } = await plain({ read: store.read, replace: store.replace });
    await fails(addPasskey(bare, { passphrase }), 'invalid-argument', /passkey property/);
  });
});

describe("a record's decoder", () => {
  const seeded = { seed: 1, numRuns: 100 };
  const bytes = (minLength, maxLength = minLength) =>
    fc.uint8Array({ minLength, maxLength, size: 'max' });

  test('reads what was written', () => {
    const fields = { vaultId: bytes(16), salt: bytes(16), input: bytes(32), iv: bytes(12) };
    const record = fc.record({ ...fields, wrapped: bytes(48), credentialId: bytes(1, 1023) });
    fc.assert(
      fc.property(record, (each) => void expect(decodeRecord(encodeRecord(each))).toEqual(each)),
      seeded,
    );
  });

  test('takes only version 1 at its lengths, and names the fault of anything else', () => {
    const rest = fc.oneof(bytes(0, 1300), bytes(123, 126), bytes(1146, 1149));
    fc.assert(
      fc.property(fc.constantFrom(0, 1, 1, 2, 255), rest, (version, rest) => {
        const given = Uint8Array.of(version, ...rest);
        if (version === 1 && rest.length > 124 && rest.length <= 124 + 1023)
          return void expect(encodeRecord(decodeRecord(given))).toEqual(given);
        const code = version > 1 ? 'unsupported-version' : 'damaged';
        expect(() => decodeRecord(given)).toThrow(expect.objectContaining(failure(code)));
      }),
      seeded,
    );
  });

  test('lets a new passkey take the place of a record that it cannot read', async () => {
    const { store, wallet } = await enrolled();
    await put(store.passkey, Uint8Array.of(1, 2, 3));
    expect(await passkeyStatus({ store })).toBe('none');
    await fails(openWithPasskey({ store }), 'damaged');
    await addPasskey(wallet, { passphrase });
    await openWithPasskey({ store });
  });
});
