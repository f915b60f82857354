/* oxlint-disable typescript/no-require-imports -- This is the CommonJS sample. */

const { Issuer, QuorateError, startLocalCommittee } = require('@quorate/issuer');
const sdk = require('@quorate/sdk');
const { backend } = require('@quorate/sdk/node');
const { Swaps } = require('@quorate/swap');

async function main() {
  const attributes = { country: 'string' };
  const idCard = sdk.defineCredential({ type: 'id-card', attributes });
  const local = await startLocalCommittee({ threshold: 2, size: 2, credentials: [idCard] });
  const committee = await sdk.Committee.connect(local.file);
  const wallet = await sdk.Wallet.open({ passphrase: 'correct horse', store: sdk.memoryStore() });
  await wallet.request({ committee, type: idCard, attributes: { country: 'PT' } });
  committee.close();

  const origin = 'https://shop.example';
  const verifier = new sdk.Verifier({ origin, trust: [local.file] });
  const request = await verifier.createRequest({ type: idCard, disclose: ['country'] });
  const verified = await verifier.verify(await wallet.present(request, { origin }), { request });

  // It refuses a wallet of another copy of the SDK.
  await (await Swaps.open({ wallet, chains: [] })).close();

  // Its thread is a file of the package.
  const issuer = await Issuer.listen({ policy: 'open', storage: 'memory', threads: 1 });
  const backends = [(await backend()).name, issuer.status().backend.name];
  await Promise.all([issuer.close(), local.close()]);

  const imported = await import('@quorate/sdk');
  const isShared = imported.Wallet === sdk.Wallet && imported.QuorateError === QuorateError;
  console.log(JSON.stringify({ attributes: verified.attributes, backends, isShared }));
}

main();
