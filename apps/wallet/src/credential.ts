// Everything that the page asks of the SDK.

import { Committee, type CommitteeFile } from '@quorate/sdk';
import * as bbs from '@quorate/sdk/bbs';
import * as bbsPlus from '@quorate/sdk/bbs-plus';

const SCHEMES = { bbs, 'bbs-plus': bbsPlus };

export type Scheme = keyof typeof SCHEMES;

export interface Issuers {
  file: CommitteeFile;
  committee: Committee;
}

/** What the issuers do not get to see. */
export interface Blinding {
  hidden: number[];
  hideSignature: boolean;
}

export interface Credential {
  scheme: Scheme;
  texts: string[];
  publicKey: Uint8Array;
  signature: Uint8Array;
  signers: readonly number[];
}

export interface Presentation {
  scheme: Scheme;
  publicKey: Uint8Array;
  proof: Uint8Array;
  /** The verifier's challenge, which makes the proof useless to anyone who replays it. */
  presentationHeader: Uint8Array;
  /** The text at each position, where it is disclosed. */
  texts: (string | undefined)[];
}

const encode = (text: string): Uint8Array => new TextEncoder().encode(text);
const header = encode('quorate-wallet-demo');

export async function connect(): Promise<Issuers> {
  const file = await fetch('committee.json')
    .then((response) => response.json() as Promise<CommitteeFile>)
    .catch((cause: unknown) => {
      const message =
        'Could not read committee.json. Run npm start and open the address it prints.';
      throw new Error(message, { cause });
    });
  return { file, committee: await Committee.connect(file) };
}

export async function request(
  committee: Committee,
  scheme: Scheme,
  texts: string[],
  { hidden, hideSignature }: Blinding,
): Promise<Credential> {
  const messages = texts.map(encode);
  const { publicKey, signature, signers } = await committee.sign({
    scheme,
    header,
    messages,
    hidden,
    hideSignature,
  });
  return { scheme, texts, publicKey, signature, signers };
}

export async function present(credential: Credential, disclose: number[]): Promise<Presentation> {
  const { scheme, texts, publicKey, signature } = credential;
  const presentationHeader = crypto.getRandomValues(new Uint8Array(32));
  const messages = texts.map(encode);
  const options = { publicKey, signature, header, presentationHeader, messages, disclose };
  const proof = await SCHEMES[scheme].prove(options);
  const shown = texts.map((text, position) => (disclose.includes(position) ? text : undefined));
  return { scheme, publicKey, proof, presentationHeader, texts: shown };
}

export function verify(presentation: Presentation): Promise<boolean> {
  const { scheme, publicKey, proof, presentationHeader, texts } = presentation;
  const disclosed = new Map<number, Uint8Array>();
  for (const [position, text] of texts.entries()) {
    if (text !== undefined) disclosed.set(position, encode(text));
  }
  return SCHEMES[scheme].verifyProof({ publicKey, proof, header, presentationHeader, disclosed });
}
