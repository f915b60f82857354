import { invalid, overLimit } from '../runtime/errors.js';

const MAX_LENGTH = 1024;
const MIN_LENGTH = 10;
const MIN_DIFFERENT = 5;
/** What a finger or a count runs along. */
const SEQUENCES = ['01234567890', 'abcdefghijklmnopqrstuvwxyz', 'qwertyuiopasdfghjklzxcvbnm'];

/** Normalises to NFC, since keyboards differ in how they compose accents. */
export function expectPassphrase(passphrase: unknown): string {
  if (typeof passphrase !== 'string' || passphrase === '')
    throw invalid('passphrase must be a string that is not empty.');
  if (passphrase.length > MAX_LENGTH)
    throw overLimit(`passphrase is over ${MAX_LENGTH} characters. Choose a shorter one.`);
  // UTF-8 would turn every unpaired surrogate into the same character.
  if (/\p{Surrogate}/u.test(passphrase))
    throw invalid('passphrase holds half a character. Type it again.');
  return passphrase.normalize('NFC');
}

/** For one that is about to encrypt something. Whoever gets the result can guess at it offline. */
export function expectNewPassphrase(given: unknown): string {
  const passphrase = expectPassphrase(given);
  const text = passphrase
    .toLowerCase()
    .replace(/[\s\p{Cc}\p{Cf}]+/gu, ' ')
    .trim();
  // Saying a thing again adds nothing to guess.
  const once = [...(/^(.+?)(?: ?\1)+$/u.exec(text)?.[1] ?? text)];
  const run = once.join('').replaceAll(' ', '');
  const isSequence = SEQUENCES.some((each) =>
    `${each} ${[...each].reverse().join('')}`.includes(run),
  );
  if (once.length >= MIN_LENGTH && new Set(once).size >= MIN_DIFFERENT && !isSequence)
    return passphrase;
  const message = `That passphrase is too easy to guess. A new one needs ${MIN_LENGTH} characters or more, which are not a repetition or a sequence. Four unrelated words work well.`;
  throw invalid(message);
}
