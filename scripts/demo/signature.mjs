// Gets a blind signature from a committee and shows it, as a wallet would.

import { Committee } from '@quorate/sdk';
import * as bbs from '@quorate/sdk/bbs';

import { Stop } from '../lib/process.mjs';

const TEXTS = ['secret: known only to the wallet', 'member: yes', 'country: Portugal'];
const HIDDEN = [0];
const DISCLOSED = 2;

const encode = (text) => new TextEncoder().encode(text);

export async function showBlindSignature(file) {
  const header = encode('quorate-demo');
  const messages = TEXTS.map(encode);
  console.log('\nAsking for a BBS signature on:');
  for (const [position, text] of TEXTS.entries()) {
    console.log(`  ${HIDDEN.includes(position) ? 'hidden ' : 'visible'}  ${text}`);
  }

  const committee = await Committee.connect(file);
  const began = performance.now();
  const { signature, publicKey, signers } = await committee
    .sign({ header, messages, hidden: HIDDEN })
    .finally(() => committee.close());
  const took = Math.round(performance.now() - began);
  console.log(
    `Issuers ${signers.join(' and ')} signed in ${took} ms, without seeing the hidden message:`,
  );
  console.log(`  ${Buffer.from(signature).toString('base64url')}`);

  if (!(await bbs.verify({ publicKey, signature, header, messages }))) {
    throw new Stop('The signature does not verify.');
  }
  console.log("The signature verifies under the committee's public key.");

  const proof = await bbs.prove({ publicKey, signature, header, messages, disclose: [DISCLOSED] });
  const disclosed = new Map([[DISCLOSED, messages[DISCLOSED]]]);
  if (!(await bbs.verifyProof({ publicKey, proof, header, disclosed }))) {
    throw new Stop('The proof does not verify.');
  }
  console.log(`So does a ${proof.length}-byte proof that discloses only "${TEXTS[DISCLOSED]}".`);
}
