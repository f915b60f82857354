import { followerOf, type Committee } from '../committee/committee.js';
import type { BoundToken } from '../committee/options.js';
import { attributesOf, findDefinition, quote, unknownType } from '../credential/definition.js';
import type { Attributes, CredentialDefinition } from '../credential/types.js';
import { decodeValue, encodeValue, fromJson } from '../credential/values.js';
import { own, readClaim, readValidUntil, ruleOf, type Claims } from '../protocol/claims.js';
import { MAX_SIGN_IN_AGE, nonceFor } from '../protocol/key-binding.js';
import type { Provider } from '../protocol/metadata.js';
import { abortable, expectAbortable, type AbortOptions } from '../runtime/abort.js';
import { invalid, QuorateError } from '../runtime/errors.js';
import { openWindow } from './window.js';

/** The options of `signIn`. */
export interface SignInOptions extends AbortOptions {
  /** A promise will do, so that the window can open within the click. */
  committee: Committee | Promise<Committee>;
  /** The `id` of a provider in the committee file. Needed if it has several. */
  provider?: string | undefined;
  /** The provider sends the holder back to `sign-in/<id>/` under this: the page's origin unless given. */
  walletUrl?: string | URL | undefined;
  /** Shows the provider's page in place of a window, and gives the address that it ends at. */
  authorize?: ((url: URL) => Promise<URL | string>) | undefined;
}

/** A holder's sign-in. Pass it as the `token` of `wallet.request` or `wallet.renew`. */
export interface SignIn extends BoundToken {
  /** What the provider says of the holder. Every issuer can read it. */
  readonly claims: Readonly<Record<string, unknown>>;
  /** When the issuers stop accepting it, by this device's clock. */
  readonly expires: Date;
  /**
   * The values that the provider gives for a type. One that it says is absent is `undefined`.
   *
   * @throws `invalid-attribute`, naming the claim that is missing or of another type.
   */
  attributes(type: string | CredentialDefinition): Attributes;
}

const ES256 = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };

/**
 * Opens the provider's page in a window, so call it straight from a click. A closed window cannot
 * be told from an open one: offer a way to cancel, by `signal`.
 *
 * @throws `refused` if the holder or the provider says no, or `unreachable`.
 */
export async function signIn(options: SignInOptions): Promise<SignIn> {
  expectAbortable(options, ['committee', 'provider', 'walletUrl', 'authorize']);
  const { authorize, signal } = options;
  const popup = authorize ? { authorize, close: () => undefined } : openWindow();
  try {
    return await abortable(signInBy(popup.authorize, options), signal);
  } finally {
    popup.close();
  }
}

async function signInBy(
  authorize: NonNullable<SignInOptions['authorize']>,
  options: SignInOptions,
): Promise<SignIn> {
  // Most visits to a wallet sign in nowhere, and need not download the OpenID library.
  const [committee, { explain, runFlow }] = await Promise.all([
    options.committee,
    import('./flow.js'),
  ]);
  const { issuers } = followerOf(committee);
  const { providers = [], credentials } = issuers.file;
  const provider = providerAmong(providers, options.provider);
  const { privateKey, publicKey } = await crypto.subtle.generateKey(ES256, false, ['sign']);
  const key = new Uint8Array(await crypto.subtle.exportKey('raw', publicKey));
  const clockSkew = issuers.now() - Math.floor(Date.now() / 1000);
  const { claims, token } = await runFlow({
    provider,
    redirectUri: redirectUriOf(provider, options.walletUrl),
    nonce: await nonceFor(key),
    clockSkew,
    authorize,
  }).catch((error: unknown) => {
    throw explain(error, provider);
  });
  const last = readValidUntil(provider, claims);
  return {
    key,
    claims,
    token,
    validUntil: 'value' in last ? (last.value as string | undefined) : undefined,
    expires: new Date((Number(claims.iat) + MAX_SIGN_IN_AGE - clockSkew) * 1000),
    sign: async (message) =>
      new Uint8Array(await crypto.subtle.sign(ES256, privateKey, message as BufferSource)),
    attributes(type) {
      const definition = findDefinition(credentials, type);
      if (!definition) throw unknownType(type, credentials);
      return attributesFrom(claims, provider, definition);
    },
  };
}

function providerAmong(providers: readonly Provider[], id: string | undefined): Provider {
  const [found, other] = providers.filter((each) => (id ?? each.id) === each.id);
  if (found && !other) return found;
  if (providers.length === 0) throw invalid('The committee file names no provider to sign in at.');
  const given = id === undefined ? 'is missing' : `${quote(id)} is not in the committee file`;
  throw invalid(`provider ${given}. Use one of: ${providers.map((each) => each.id).join(', ')}.`);
}

function redirectUriOf({ id }: Provider, walletUrl: string | URL | undefined): string {
  const base = URL.parse(walletUrl ?? (typeof location === 'undefined' ? '' : location.origin));
  if (!base)
    throw invalid("walletUrl must be the wallet's address, such as https://wallet.example.");
  return `${base.origin}${base.pathname.replace(/\/?$/, '/')}sign-in/${id}/`;
}

function attributesFrom(
  claims: Claims,
  { claims: sources = {}, values = {} }: Provider,
  definition: CredentialDefinition,
): Attributes {
  const entries = attributesOf(definition).flatMap((attribute) => {
    const { name, type, optional } = attribute;
    const [source, fixed] = [own(sources, name), own(values, name)];
    if (source === undefined && fixed === undefined) return [];
    const reading = source ? readClaim(name, type, ruleOf(source), claims) : { value: fixed };
    if ('fault' in reading) throw new QuorateError('invalid-attribute', reading.fault);
    if (reading.value === undefined && !optional)
      throw new QuorateError('invalid-attribute', `The provider has no value for "${name}".`);
    return [[name, decodeValue(encodeValue(attribute, fromJson(attribute, reading.value)))]];
  });
  return Object.fromEntries(entries) as Attributes;
}
