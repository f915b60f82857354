// What a wallet makes of a credential's W3C copy.

import { attributesOf } from '../credential/definition.js';
import { unknownAttribute } from '../credential/values.js';
import { MAX_ATTRIBUTES } from '../generated/types.js';
import { abortable, expectAbortable, type AbortOptions } from '../runtime/abort.js';
import { expectList } from '../runtime/bytes.js';
import { invalid, QuorateError } from '../runtime/errors.js';
import { fromBase64Url, fromHex } from '../runtime/text.js';
import { prove, verify } from '../signatures/operations.js';
import type { VerifyOptions } from '../signatures/options.js';
import { keyAccess } from '../wallet/key-access.js';
import { expectHeld, expectState, type StoredCredential } from '../wallet/state.js';
import type { Wallet } from '../wallet/wallet.js';
import { baseDocument, derivedDocument, type W3cCredential } from './document.js';
import { expectPresentationHeader } from './presentation-header.js';
import { headerOf, indexesOf, messagesOf, type Terms, type Values } from './statements.js';

/** The options of `exportW3c`. */
export interface ExportW3cOptions extends AbortOptions {
  wallet: Wallet;
  /** The id of a credential that has `w3c`. */
  credential: string;
}

/** The options of `deriveW3c`. */
export interface DeriveW3cOptions extends ExportW3cOptions {
  /** The attributes whose values are revealed: none unless given. */
  disclose?: readonly string[] | undefined;
  /** The verifier's challenge with the origin that you saw it come from, as bytes or text. */
  presentationHeader: Uint8Array | string;
}

/**
 * Gives a derived credential, which reveals the type, the committee, the copy's end and the disclosed values.
 *
 * @throws `no-credential` if the wallet has no such credential with a copy, `expired`, or `invalid-attribute`.
 */
export async function deriveW3c(options: DeriveW3cOptions): Promise<W3cCredential> {
  const known = ['wallet', 'credential', 'disclose', 'presentationHeader'];
  const { disclose = [], signal } = expectAbortable(options, known);
  const presentationHeader = expectPresentationHeader(options.presentationHeader);
  const { terms, signature, attributes: values, definition } = await readCopy(options);
  const names = Object.keys(values);
  for (const name of expectList(MAX_ATTRIBUTES, disclose, 'disclose', 'attributes'))
    if (!names.includes(name as string)) throw unknownAttribute(name, attributesOf(definition));
  const indexes = indexesOf(terms, names, disclose);
  const proving = prove('bbs', {
    ...(await signedPartOf(terms, values)),
    signature,
    disclose: indexes,
    presentationHeader,
  });
  const proof = await abortable(proving, signal);
  const disclosed = Object.entries(values).filter(([name]) => disclose.includes(name));
  return derivedDocument(terms, Object.fromEntries(disclosed), {
    proof,
    indexes,
    presentationHeader,
  });
}

/**
 * Gives the base credential, for another wallet to derive from. Whoever has it can read all its values
 * and show them as their own.
 *
 * @throws `no-credential` if the wallet has no such credential with a copy, or `expired`.
 */
export async function exportW3c(options: ExportW3cOptions): Promise<W3cCredential> {
  const { terms, attributes, signature } = await readCopy(
    expectAbortable(options, ['wallet', 'credential']),
  );
  // The wallet has only the signers' word for what this signs, and another wallet may not check it.
  const signed = { ...(await signedPartOf(terms, attributes)), signature };
  if (await abortable(verify('bbs', signed), options.signal))
    return baseDocument(terms, attributes, signature);
  throw new QuorateError(
    'invalid-signature',
    'The issuers have signed another copy than they should.',
  );
}

async function readCopy({
  wallet,
  credential: id,
  signal,
}: ExportW3cOptions): Promise<
  Pick<StoredCredential, 'definition' | 'attributes'> & { terms: Terms; signature: Uint8Array }
> {
  const vault = keyAccess.get(wallet)?.vault;
  if (!vault) throw invalid('wallet must be a Wallet.');
  if (typeof id !== 'string')
    throw invalid("credential must be a credential's id, which is a string.");
  const { definition, attributes, committee, copy } = expectHeld(
    expectState(await vault.read(signal)),
    id,
  );
  if (!copy) {
    const message =
      'That credential has no W3C copy. Its type had no w3c: true when it was issued, or it lasted under an eighth of validFor.';
    throw new QuorateError('no-credential', message);
  }
  if (copy.expires * 1000 <= Date.now())
    throw new QuorateError('expired', 'The W3C copy has expired. Renew the credential.');
  const terms = { type: definition.type, committee, expires: copy.expires };
  return { definition, attributes, terms, signature: fromBase64Url(copy.signature) };
}

async function signedPartOf(
  terms: Terms,
  values: Values,
): Promise<Omit<VerifyOptions, 'signature'>> {
  const [publicKey, messages] = [fromHex(terms.committee), messagesOf(terms, values)];
  return { publicKey, header: await headerOf(terms), messages };
}
