// Signs in, gets a credential blindly and shows part of it, as a wallet and a site would.

import { randomUUID } from 'node:crypto';

import { Committee, memoryStore, Verifier, Wallet } from '@quorate/sdk';
import { signIn } from '@quorate/sdk/sign-in';

import { authorizeBy } from './browse.mjs';
import { idCard } from './id-card.mjs';

const SITE = 'https://shop.example';

export async function showCredential(file, walletUrl) {
  const wallet = await Wallet.open({ passphrase: randomUUID(), store: memoryStore() });
  const committee = await Committee.connect(file);
  try {
    const authorize = authorizeBy(() => ({ account: 'terminal' }));
    const token = await signIn({ committee, walletUrl, authorize });
    const attributes = { ...token.attributes(idCard), nickname: 'known only to the wallet' };
    console.log(`\nSigned in at ${file.providers[0].issuer}. Asking for an ID card with:`);
    for (const [name, value] of Object.entries(attributes))
      console.log(`  ${idCard.attributes[name].hidden ? 'hidden ' : 'visible'}  ${name}: ${value}`);

    let signers;
    const onProgress = ({ step, issuer }) => {
      if (step === 'preparing') signers = [];
      if (step === 'answered') signers?.push(issuer);
    };
    const began = performance.now();
    await wallet.request({ committee, type: idCard, attributes, token, onProgress });
    const took = Math.round(performance.now() - began);
    console.log(
      `Issuers ${signers.sort().join(' and ')} signed in ${took} ms, without seeing the hidden value.`,
    );
  } finally {
    committee.close();
  }

  const verifier = new Verifier({ origin: SITE, trust: [file] });
  const request = await verifier.createRequest({ type: idCard, disclose: ['country'] });
  const presentation = await wallet.present(request, { origin: SITE });
  const { attributes } = await verifier.verify(presentation, { request });
  console.log(`A site verified the card, and learnt only ${JSON.stringify(attributes)}.`);
}
