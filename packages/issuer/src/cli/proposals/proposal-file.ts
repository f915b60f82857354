import { UsageError } from '@quorate/sdk/internal/node';
import { expectOptions, QuorateError } from '@quorate/sdk/internal/runtime';

import { checkProposal, readCard, type Plan } from '../../ceremony/proposal.js';
import { invalid } from '../../errors.js';
import { isMapping } from '../../fields.js';
import { replaceFile } from '../../files.js';
import type { IssuerCard } from '../../types/card.js';
import { inFile, MAX_BYTES, readJson, toJson } from '../io/files.js';

/** Version 1 is the same without marks, retired types and transfers. */
const VERSION = 2;

export async function writeProposal(path: string, { proposal }: Plan): Promise<void> {
  await replaceFile(path, toJson({ version: VERSION, proposal }));
}

export async function readProposal(path: string): Promise<Plan> {
  const value = await readJson(path, 'the proposal', MAX_BYTES.large);
  if (!isMapping(value) || typeof value.version !== 'number' || !('proposal' in value))
    throw invalid(`${path} is not a proposal. Pass the file that "quorate propose" wrote.`);
  if (value.version !== 1 && value.version !== VERSION) {
    const message = `${path} has version ${value.version}, and this release reads versions 1 to ${VERSION}. Update @quorate/issuer.`;
    throw new QuorateError('unsupported-version', message);
  }
  return inFile(path, () =>
    checkProposal(expectOptions(value, 'the file', ['version', 'proposal']).proposal),
  );
}

export async function readCardFile(path: string): Promise<IssuerCard> {
  const value = await readJson(path, 'the card', MAX_BYTES.small);
  return inFile(path, () => readCard(value, 'card'));
}

/** In groups that can be read aloud, and pasted into a shell as one word. */
export function formatFingerprint(fingerprint: string): string {
  return fingerprint.replace(/.{8}(?!$)/g, '$&-');
}

export function parseFingerprint(typed: string): string {
  const digits = typed.replace(/[\s:\p{Pd}]/gu, '').toLowerCase();
  if (/^[\da-f]{64}$/.test(digits)) return digits;
  throw new UsageError('--fingerprint must have 64 hex digits. Give all eight groups.');
}
