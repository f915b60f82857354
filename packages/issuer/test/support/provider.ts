// An OpenID Connect provider on loopback. It signs with node:crypto, so that jose checks another's tokens.

import { constants, createHmac, generateKeyPairSync, sign } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';

const SIGNERS = {
  ES256: {
    pair: ['ec', { namedCurve: 'P-256' }],
    hash: 'sha256',
    options: { dsaEncoding: 'ieee-p1363' },
  },
  RS256: { pair: ['rsa', { modulusLength: 2048 }], hash: 'sha256' },
  PS256: {
    pair: ['rsa', { modulusLength: 2048 }],
    hash: 'sha256',
    options: { padding: constants.RSA_PKCS1_PSS_PADDING, saltLength: 32 },
  },
  EdDSA: { pair: ['ed25519'], hash: null },
};

export function newKey(kid, alg = 'ES256') {
  const { pair, hash, options } = SIGNERS[alg];
  const { publicKey, privateKey } = generateKeyPairSync(...pair);
  return {
    header: { alg, kid },
    jwk: { ...publicKey.export({ format: 'jwk' }), kid },
    pem: publicKey.export({ format: 'pem', type: 'spki' }),
    sign: (text) => sign(hash, Buffer.from(text), { key: privateKey, ...options }),
  };
}

/** What a forger makes of a public key: a secret for HS256. */
export function asSecret(key) {
  return {
    header: { ...key.header, alg: 'HS256' },
    sign: (text) => createHmac('sha256', key.pem).update(text).digest(),
  };
}

export async function startProvider() {
  const server = createServer((_, response) => {
    provider.fetches++;
    provider.respond(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const provider = {
    issuer,
    jwks: `${issuer}/jwks`,
    keys: [newKey('first')],
    fetches: 0,
    respond: (response) =>
      response.end(JSON.stringify({ keys: provider.keys.map(({ jwk }) => jwk) })),
    token(claims, key = provider.keys[0]) {
      const payload = {
        iss: issuer,
        sub: 'holder',
        exp: Math.floor(Date.now() / 1000) + 300,
        ...claims,
      };
      const text = [key.header, payload]
        .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
        .join('.');
      return `${text}.${key.sign(text).toString('base64url')}`;
    },
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
  return provider;
}
