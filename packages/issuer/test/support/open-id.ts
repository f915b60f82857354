// The peer oidc-provider. Besides its clients, accounts and claims it has only the settings given.

import { once } from 'node:events';
import { createServer } from 'node:http';

import { vi } from 'vitest';

import { authorizeBy } from '../../../../scripts/demo/browse.mjs';

export const walletUrl = 'https://wallet.example/';

/** `accounts` gives the claims by login. The provider's own pages take any password. */
export async function startOpenId({
  id,
  accounts,
  settings = {},
  wallet = walletUrl,
  clientId = 'wallet',
}) {
  // It remarks on every default that it uses.
  for (const method of ['info', 'warn']) vi.spyOn(console, method).mockImplementation(() => {});
  const { Provider } = await import('oidc-provider');
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const isSecure = wallet.startsWith('https:');
  const provider = new Provider(issuer, {
    clients: [
      {
        client_id: clientId,
        token_endpoint_auth_method: 'none',
        redirect_uris: [`${wallet}sign-in/${id}/`],
        ...(isSecure && {
          response_types: ['code', 'id_token'],
          grant_types: ['authorization_code', 'implicit'],
        }),
      },
    ],
    claims: {
      profile: [...new Set(Object.values(accounts).flatMap(Object.keys))],
      email: ['email', 'email_verified'],
    },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ ...accounts[sub], sub }) }),
    ...settings,
  });
  const [requests, pages, handle] = [[], [], provider.callback()];
  server.on('request', (request, response) => {
    requests.push(request.url.split('?')[0]);
    handle(request, response);
  });
  return {
    issuer,
    entry: { id, name: `Provider ${id}`, issuer, clientId },
    /** The paths that it has been asked for, and the pages that it has shown. */
    requests,
    pages,
    as: (login) =>
      authorizeBy((page) => {
        const [, prompt] = /name="prompt" value="(\w+)"/.exec(page);
        pages.push(prompt);
        return { prompt, login, password: 'any' };
      }),
    close: () => void server.close().closeAllConnections(),
  };
}
