// A real OpenID provider, in its default settings but for its page: that asks for no password.

import { generateKeyPairSync, randomUUID } from 'node:crypto';

import express from 'express';

import { Accounts } from './accounts.mjs';
import { POLICY, signInPage } from './provider-page.mjs';

const CLIENT_ID = 'quorate-wallet';
const HOUR = 3600;
const LIFETIMES = ['AccessToken', 'Grant', 'IdToken', 'Interaction', 'Session'];

/** What the committee file says of the provider at `issuer`, for a version of the ID card. */
export function providerEntry(issuer, { attributes }) {
  return {
    id: 'demo',
    name: 'Demo Login',
    issuer,
    clientId: CLIENT_ID,
    scope: 'openid profile address',
    claims: {
      name: 'name',
      birthDate: 'birthdate',
      country: { claim: ['address', 'country'] },
      ...(attributes.city && { city: { claim: ['address', 'locality'] } }),
    },
  };
}

/** Gives a request handler. `wallet` is the wallet's address. */
export async function createProvider({ issuer, wallet, accounts = new Accounts() }) {
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const redirectUri = `${wallet}sign-in/demo/`;
  const provider = await newProvider(issuer, {
    clients: [
      { client_id: CLIENT_ID, token_endpoint_auth_method: 'none', redirect_uris: [redirectUri] },
    ],
    claims: { profile: ['name', 'birthdate'], address: ['address'] },
    findAccount: (_context, sub) => ({ accountId: sub, claims: () => accounts.claimsOf(sub) }),
    jwks: { keys: [privateKey.export({ format: 'jwk' })] },
    cookies: { keys: [randomUUID()] },
    features: { devInteractions: { enabled: false } },
    ttl: Object.fromEntries(LIFETIMES.map((name) => [name, HOUR])),
    clientBasedCORS: (_context, origin) => origin === new URL(wallet).origin,
    renderError: (context) => void (context.body = 'This sign-in has ended. Start it again.'),
  });

  const show = (res, form) =>
    res.set('Content-Security-Policy', POLICY).send(signInPage(accounts.listed(), form));
  async function finish(req, res) {
    const { params } = await provider.interactionDetails(req, res);
    const { cancel, ...form } = req.body ?? {};
    if (cancel) return provider.interactionFinished(req, res, { error: 'access_denied' });
    const { account, fault } = accounts.choose(form);
    if (fault) return show(res.status(400), { ...form, fault });
    const grant = new provider.Grant({ accountId: account, clientId: CLIENT_ID });
    grant.addOIDCScope(params.scope);
    const result = { login: { accountId: account }, consent: { grantId: await grant.save() } };
    await provider.interactionFinished(req, res, result);
  }
  return express()
    .disable('x-powered-by')
    .use(forgetSession)
    .get('/interaction/:id', (req, res) => show(res))
    .post('/interaction/:id', express.urlencoded({ limit: '4kb' }), finish)
    .use(provider.callback())
    .use((error, req, res, _next) =>
      res.status(400).send('This sign-in has ended. Start it again.'),
    );
}

/** So that one browser can try each account. */
function forgetSession(req, res, next) {
  req.headers.cookie = req.headers.cookie?.replace(/\b_session[^;]*;? ?/g, '') ?? '';
  next();
}

/** It warns that it keeps its data in memory, as a demo should, and that it prefers a newer Node. */
async function newProvider(issuer, settings) {
  const { warn } = console;
  console.warn = () => undefined;
  try {
    const { Provider } = await import('oidc-provider');
    return new Provider(issuer, settings);
  } finally {
    console.warn = warn;
  }
}
