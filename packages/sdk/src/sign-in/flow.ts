// One OpenID Connect flow, which ends in an ID token with a given nonce and in the holder's claims.

import * as client from 'openid-client';

import { LOOPBACK } from '../protocol/addresses.js';
import { claimsNamedBy, claimsOf, type Claims } from '../protocol/claims.js';
import type { Provider } from '../protocol/metadata.js';
import { QuorateError } from '../runtime/errors.js';

export interface FlowOptions {
  provider: Provider;
  redirectUri: string;
  nonce: string;
  /** Seconds by which the issuers' clocks are ahead of ours. */
  clockSkew: number;
  authorize: (url: URL) => Promise<URL | string>;
}

export interface Outcome {
  claims: Claims;
  /** What one issuer is sent. */
  token: () => Promise<string>;
}

export async function runFlow(options: FlowOptions): Promise<Outcome> {
  const { provider, redirectUri, nonce } = options;
  const config = await discover(options);
  const { claims_parameter_supported: takesClaims } = config.serverMetadata();
  const [state, verifier] = [client.randomState(), client.randomPKCECodeVerifier()];
  const isImplicit = provider.responseType === 'id_token';
  if (isImplicit) client.useIdTokenResponseType(config);
  const wanted = claimsNamedBy(provider);
  const url = client.buildAuthorizationUrl(config, {
    redirect_uri: redirectUri,
    scope: provider.scope ?? 'openid profile',
    state,
    nonce,
    ...(takesClaims && wanted.length > 0 && { claims: claimsParameter(wanted) }),
    ...(!isImplicit && {
      code_challenge: await client.calculatePKCECodeChallenge(verifier),
      code_challenge_method: 'S256',
    }),
  });

  const answer = new URL(await options.authorize(url));
  // One provider could otherwise pass off another's code as its own (RFC 9700, section 4.4).
  if (answer.origin + answer.pathname !== redirectUri)
    throw new QuorateError('refused', `The answer did not come from ${provider.name}.`);
  if (isImplicit) {
    const payload = await client.implicitAuthentication(config, answer, nonce, {
      expectedState: state,
    });
    return idTokenAlone(
      new URLSearchParams(answer.hash.slice(1)).get('id_token') as string,
      payload,
    );
  }

  const DPoP = await dpopFor(config);
  const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier };
  const tokens = await client.authorizationCodeGrant(config, answer, checks, undefined, { DPoP });
  const [idToken, payload] = [tokens.id_token as string, tokens.claims() as client.IDToken];
  // With an access token that is not bound, an issuer could act for the holder.
  if (wanted.every((name) => Object.hasOwn(payload, name)) || tokens.token_type !== 'dpop')
    return idTokenAlone(idToken, payload);

  const askUserInfo = (): Promise<Claims> =>
    client.fetchUserInfo(config, tokens.access_token, payload.sub, { DPoP });
  const claims = claimsOf(payload, await askUserInfo());
  // From here on the library only prepares that request, with a new proof, for an issuer to send.
  const proofs: string[] = [];
  config[client.customFetch] = (_url, { headers }) => {
    proofs.push(headers.dpop as string);
    return Promise.resolve(Response.json({ sub: payload.sub }));
  };
  const token = async (): Promise<string> => {
    await askUserInfo();
    return [idToken, tokens.access_token, proofs.shift()].join(' ');
  };
  return { claims, token };
}

function idTokenAlone(idToken: string, payload: Claims): Outcome {
  return { claims: claimsOf(payload), token: () => Promise.resolve(idToken) };
}

function discover({ provider, clockSkew }: FlowOptions): Promise<client.Configuration> {
  const issuer = new URL(provider.issuer);
  const execute = LOOPBACK.test(issuer.hostname) ? [client.allowInsecureRequests] : [];
  const metadata = { [client.clockSkew]: clockSkew };
  return client.discovery(issuer, provider.clientId, metadata, client.None(), { execute });
}

/** `email` counts only with `email_verified`. */
function claimsParameter(names: readonly string[]): string {
  const all = names.flatMap((name) =>
    name === 'email' || name === 'phone_number' ? [name, `${name}_verified`] : name,
  );
  return JSON.stringify({ id_token: Object.fromEntries(all.map((name) => [name, null])) });
}

async function dpopFor(config: client.Configuration): Promise<client.DPoPHandle | undefined> {
  const { dpop_signing_alg_values_supported: algorithms, userinfo_endpoint: userInfo } =
    config.serverMetadata();
  if (!userInfo || !algorithms?.includes('ES256')) return undefined;
  return client.getDPoPHandle(config, await client.randomDPoPKeyPair('ES256'));
}

/** The library's errors can hold tokens, so only their codes are passed on. */
export function explain(error: unknown, { name }: Provider): QuorateError {
  if (error instanceof QuorateError) return error;
  const { error: said, code, message } = error as { error?: unknown; code?: unknown } & Error;
  if (said === 'access_denied')
    return new QuorateError('refused', `The sign-in at ${name} was cancelled or not allowed.`);
  if (typeof said === 'string') {
    const advice = "Its operator must check the wallet's client, which is public and has no secret";
    return new QuorateError(
      'refused',
      `${name} answered ${JSON.stringify(said.slice(0, 64))}. ${advice}.`,
    );
  }
  const fault = typeof code === 'string' ? `${code}: ${message}` : message;
  return new QuorateError(
    'unreachable',
    `${name} is down, does not allow this page's origin (CORS), or gave an answer that cannot be used (${fault}).`,
  );
}
