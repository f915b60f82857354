// Replaces a credential by a new one of its type.

import { Committee, followerOf, FROM_FILE } from '../committee/committee.js';
import { REQUEST_OPTIONS } from '../committee/options.js';
import type { Attributes, CredentialDefinition } from '../credential/types.js';
import { expectAbortable } from '../runtime/abort.js';
import { expectOptions } from '../runtime/bytes.js';
import { invalid } from '../runtime/errors.js';
import type { Vault } from '../vault/vault.js';
import type { Capacity } from './capacity.js';
import { requestCredential, type WalletRequestOptions } from './request.js';
import {
  describe,
  expectHeld,
  expectState,
  fileToConnectWith,
  type StoredCredential,
} from './state.js';

/** The options of `wallet.renew`. */
export interface RenewOptions extends Omit<
  WalletRequestOptions,
  'committee' | 'type' | 'attributes'
> {
  /** Unless given, the wallet connects to the credential's committee for this call. */
  committee?: Committee | undefined;
  /** A later version's definition, to move to that. The file that `committee` was given serves too. */
  type?: CredentialDefinition | undefined;
  /** The values that have changed. `undefined` removes an optional one. */
  attributes?: Attributes | undefined;
}

const OPTIONS = [
  'committee',
  'type',
  'attributes',
  'prove',
  'show',
  'hideSignature',
  ...REQUEST_OPTIONS,
];

export async function renewCredential(
  vault: Vault,
  capacity: Capacity,
  id: string,
  options: RenewOptions,
): Promise<StoredCredential> {
  const { committee: given, attributes = {}, signal, timeout } = expectAbortable(options, OPTIONS);
  const state = expectState(await vault.read(signal));
  const held = expectHeld(state, id);
  const old = describe(held);
  if (
    options.type !== undefined &&
    (Object(options.type) as CredentialDefinition).type !== old.type
  )
    throw invalid(`type must be a definition of "${old.type}". Use request for another type.`);
  // The wallet's own file may be what issuers led it to, so it does not vouch for a new version.
  const type = options.type ?? (given ? old.type : held.definition);
  const changed = { ...old.attributes, ...expectOptions(attributes, 'attributes') };
  const hasToken = options.token !== undefined;
  const file = fileToConnectWith(state, old.committee, hasToken);
  if (!given && !file) {
    throw invalid(
      state.followed?.[old.committee]
        ? 'This credential was requested with a token. Pass token, or committee to renew without one.'
        : "The wallet lacks the file of this credential's committee. Pass committee.",
    );
  }
  const connecting = { signal, timeout, [FROM_FILE]: !hasToken };
  const committee = given ?? (await Committee.connect(file ?? '', connecting));
  try {
    if (followerOf(committee).issuers.file.keys.bbs.publicKey !== old.committee)
      throw invalid('Another committee issued this credential. Use request for a new one.');
    const order = { ...options, committee, type, attributes: changed };
    return await requestCredential(vault, capacity, order, id);
  } finally {
    if (!given) committee.close();
  }
}
