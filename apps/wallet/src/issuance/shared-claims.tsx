import type { VNode } from 'preact';

import { inWords } from '../cards/labels.js';
import { Facts, UserText } from '../ui/index.js';
import type { SignedIn } from './sign-in.js';

/** They describe the token, and not the person. */
const OF_THE_TOKEN = /^(iss|aud|azp|exp|iat|nbf|jti|nonce|sid|acr|amr|auth_time|\w+_hash)$/;

/** All that a sign-in tells the issuers, which can be more than the card holds. */
export function SharedClaims({ token, provider }: SignedIn): VNode {
  const claims = Object.entries(token.claims).filter(([name]) => !OF_THE_TOKEN.test(name));
  const rows = claims.map(([name, value]): [string, VNode] => [
    name === 'sub' ? 'Account' : inWords(name.replace(/[^\w-]+/g, ' ')),
    <UserText text={textOf(value)} />,
  ]);
  return (
    <details class="small">
      <summary>All that {provider.name} tells them</summary>
      <Facts rows={rows} />
    </details>
  );
}

function textOf(value: unknown): string {
  return value instanceof Object ? Object.values(value).map(textOf).join(', ') : String(value);
}
