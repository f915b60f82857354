// Turns the changes that operators ask for into a whole proposal.

import type { CommitteeFile, CredentialDefinition } from '@quorate/sdk';
import {
  checkMarks,
  decodeCommitteeFile,
  certificateFields,
  toCommitteeFile,
  marksOf,
  nameOf,
  typesOf,
  expectDefinitions,
} from '@quorate/sdk/internal/protocol';

import type { FindAncestors } from '../member/history.js';
import type { Changes } from '../types/ceremony.js';
import { inheritedNames } from './names.js';
import { defaultDealers, keepOwners } from './numbering.js';
import { checkProposal, readCards, readNumbers, type Plan } from './proposal.js';
import { withRevocable } from './revocable.js';
import { issuerModule } from '../wasm.js';

/** Dropped types and versions are retired, earlier marks stay, and owners keep their numbers where they can. */
export async function planResharing(
  given: CommitteeFile,
  changes: Changes,
  findAncestors: FindAncestors,
  hasSignIn: boolean,
): Promise<Plan> {
  const parent = toCommitteeFile(certificateFields(given));
  const {
    threshold = parent.threshold,
    issuers: cards = parent.issuers,
    credentials: asked = parent.credentials,
    selfAsserted: added = {},
    transfers: named = [],
  } = changes;
  expectDefinitions(asked);
  const transfers = readNumbers(named, 'transfers');
  const issuers = keepOwners(parent, readCards(cards), asked, transfers);
  const {
    dealers = await defaultDealers(parent, issuers),
    names = inheritedNames(parent.names, issuers),
    providers = parent.providers,
  } = changes;

  const ancestors = await findAncestors(parent, asked);
  const files = await Promise.all(ancestors.map((each) => decodeCommitteeFile(issuerModule, each)));
  const known = [parent, ...files].flatMap(typesOf);
  const credentials = withRevocable(asked, known, hasSignIn);
  const retired: CredentialDefinition[] = [];
  for (const old of known) {
    if (![...credentials, ...retired].some((each) => nameOf(each) === nameOf(old)))
      retired.push(
        marksOf({ selfAsserted: added }, old.type).length > 0 ? { ...old, w3c: undefined } : old,
      );
  }

  const types = [...credentials, ...retired];
  checkMarks(added, types);
  const marks = types.flatMap(({ type }) => {
    const names = new Set([...marksOf(parent, type), ...marksOf({ selfAsserted: added }, type)]);
    return names.size > 0 ? [[type, [...names].sort()] as const] : [];
  });
  const selfAsserted = Object.fromEntries(marks);
  return checkProposal(
    {
      threshold,
      issuers,
      credentials,
      retired,
      selfAsserted,
      names,
      providers,
      parent,
      dealers,
      transfers,
    },
    ancestors,
  );
}
