// The types whose W3C copies a verifier accepts.

import { findDefinition } from '../credential/definition.js';
import { typesOf } from '../protocol/catalogue.js';
import { invalid } from '../runtime/errors.js';
import { Trust, trusts, type TrustedSchema } from '../verifier/trust.js';

/** Checking a file costs more than a proof, so the latest lists are kept, by their JSON. */
const CACHE_SIZE = 8;
const cache = /* @__PURE__ */ new Map<string, Trust>();

export async function trustedCopies(given: unknown): Promise<TrustedSchema[]> {
  const trust = trusts.get(given as object) ?? trustOf(given);
  await trust.firstFetch;
  const schemas = await trust.schemas();
  const copied = schemas.filter(({ committee, definition }) =>
    trust.filesOf(committee).every((file) => findDefinition(typesOf(file), definition.type)?.w3c),
  );
  if (copied.length > 0) return copied;
  throw invalid('No type in trust has w3c: true. Pass the current committee file.');
}

function trustOf(given: unknown): Trust {
  const key = keyOf(given);
  const trust = cache.get(key) ?? new Trust(given);
  cache.delete(key);
  cache.set(key, trust);
  if (cache.size > CACHE_SIZE) cache.delete(cache.keys().next().value as string);
  return trust;
}

function keyOf(given: unknown): string {
  try {
    // An entry whose list was lost must stay an error, and not read as one without a list.
    const fields = Array.isArray(given)
      ? given.map((entry) => Object.keys(Object(entry) as object))
      : [];
    return JSON.stringify([given, fields]);
  } catch {
    throw invalid('trust must be a list of committee files, which are plain JSON.');
  }
}
