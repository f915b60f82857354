// The display names of a proposal.

import type { DisplayNames } from '@quorate/sdk';
import { findDefinition, typesOf } from '@quorate/sdk/internal/protocol';
import type { z } from 'zod';

import { invalid } from '../errors.js';
import { byName, label, list, readField, section, text } from '../fields.js';
import type { Proposal } from '../types/ceremony.js';

export const displayNames: z.ZodType<DisplayNames> = section({
  committee: label.optional(),
  issuers: byName(label).optional(),
  types: byName(
    section({
      name: label.optional(),
      attributes: byName(label).optional(),
      order: list(text).optional(),
    }),
  ).optional(),
});

/** A misspelt key would leave something unnamed, and a repeated name would hide which is meant. */
export function checkNames(given: DisplayNames, proposal: Proposal): DisplayNames {
  const names = readField(displayNames, given, 'names');
  const { issuers = {}, types = {} } = names;
  const urls = proposal.issuers.map(({ url }) => url);
  expectAmong(Object.keys(issuers), urls, 'names.issuers', "issuer's url");
  expectDistinct(Object.values(issuers), 'names.issuers');
  const definitions = typesOf(proposal);
  expectAmong(
    Object.keys(types),
    [...new Set(definitions.map(({ type }) => type))],
    'names.types',
    'type',
  );
  for (const [type, { attributes = {}, order = [] }] of Object.entries(types)) {
    const defined = Object.keys(findDefinition(definitions, type)?.attributes ?? {});
    expectAmong(
      [...Object.keys(attributes), ...order],
      defined,
      `names.types.${type}`,
      'attribute',
    );
    expectDistinct(Object.values(attributes), `names.types.${type}`);
  }
  return names;
}

/** Without the names of issuers that have left or moved. */
export function inheritedNames(
  names: DisplayNames | undefined,
  cards: Proposal['issuers'],
): DisplayNames | undefined {
  if (!names?.issuers) return names;
  const urls = new Set(cards.map(({ url }) => url));
  const issuers = Object.entries(names.issuers).filter(([url]) => urls.has(url));
  return { ...names, issuers: Object.fromEntries(issuers) };
}

function expectAmong(keys: string[], known: string[], field: string, kind: string): void {
  const stray = keys.find((key) => !known.includes(key));
  if (stray === undefined) return;
  const quoted = JSON.stringify(stray.slice(0, 128));
  throw invalid(`${field} has ${quoted}, which is no ${kind}. Use one of ${known.join(', ')}.`);
}

function expectDistinct(labels: string[], field: string): void {
  const twice = labels.find((each, index) => labels.indexOf(each) < index);
  if (twice !== undefined) throw invalid(`${field} gives the name "${twice}" twice.`);
}
