const { Committee, defineCredential, memoryStore, Verifier, Wallet } = require('@quorate/sdk');
const adaptor = require('@quorate/sdk/adaptor');

const file = require(process.env.COMMITTEE_FILE);

test('a credential is issued, shown and backed up', async () => {
  const type = defineCredential({
    type: 'id-card',
    attributes: { country: 'string', born: 'date' },
  });
  const passphrase = 'correct horse';
  const committee = await Committee.connect(file);
  const wallet = await Wallet.open({ passphrase, store: memoryStore() });
  const attributes = { country: 'PT', born: '1990-05-17' };
  await wallet.request({ committee, type, attributes }).finally(() => committee.close());
  expect(committee.file.threshold).toBe(file.threshold);
  expect((await wallet.import(await wallet.export(), { passphrase })).credentials).toEqual([]);

  const origin = 'https://shop.example';
  const verifier = new Verifier({ origin, trust: [file] });
  const request = await verifier.createRequest({ type, disclose: ['country'] });
  const presentation = await wallet.present(request, { origin });
  // Enough at once for worker threads, where there are any.
  const altered = JSON.stringify(presentation).replace('"PT"', '"DE"');
  const refuse = () => verifier.verify(altered, { request }).catch(({ code }) => code);
  const codes = await Promise.all(Array.from({ length: 60 }, refuse));
  expect([...new Set(codes)]).toEqual(['invalid-proof']);
  const verified = await verifier.verify(presentation, { request });
  expect(verified.attributes).toEqual({ country: 'PT' });
});

test('entries share one class of errors', async () => {
  await expect(adaptor.adapt({})).rejects.toBeInstanceOf(require('@quorate/sdk').QuorateError);
  expect((await adaptor.generateKeyPair()).publicKey).toHaveLength(33);
});
