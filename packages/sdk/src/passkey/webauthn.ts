// The browser's prompts. No server checks a passkey's signature: only its `prf` extension is used.

import { throwIfAborted } from '../runtime/abort.js';
import { messageOf, QuorateError } from '../runtime/errors.js';
import { toBase64Url } from '../runtime/text.js';

const SECRET_LENGTH = 32;
/** Ed25519, ES256 and RS256. */
const ALGORITHMS = [-8, -7, -257];
/** How a URL writes a host that is an IP address. */
const IP_ADDRESS = /^(\[.*\]|[\d.]+)$/;

/** Of WebAuthn Level 3, which TypeScript's declarations lack. */
interface Signals {
  signalUnknownCredential?(options: { rpId: string; credentialId: string }): Promise<void>;
}

const random = (): Uint8Array<ArrayBuffer> => crypto.getRandomValues(new Uint8Array(32));

/** Why no passkey can work here, as far as can be told without a prompt. */
export async function obstacle(): Promise<QuorateError | undefined> {
  if (typeof PublicKeyCredential === 'undefined')
    return unsupported('Passkeys need a page in a browser, on HTTPS or localhost.');
  if (IP_ADDRESS.test(location.hostname))
    return unsupported('Passkeys do not work at an IP address. Use a host name, or localhost.');
  // Some browsers had the extension before they could say so.
  const capabilities = await PublicKeyCredential.getClientCapabilities?.();
  if (capabilities?.['extension:prf'] !== false) return undefined;
  return unsupported("This browser lacks WebAuthn's prf extension. Use the passphrase.");
}

/** Has the user make a passkey, and gives its id. */
export async function createPasskey(name: string, signal?: AbortSignal): Promise<Uint8Array> {
  const publicKey: PublicKeyCredentialCreationOptions = {
    challenge: random(),
    rp: { name },
    // With an id that was used before, a synced passkey would replace that of another device.
    user: { id: random(), name, displayName: name },
    pubKeyCredParams: ALGORITHMS.map((alg) => ({ type: 'public-key', alg })),
    // Android gives the extension only to discoverable passkeys.
    authenticatorSelection: { userVerification: 'required', residentKey: 'preferred' },
    extensions: { prf: {} },
  };
  const made = await prompt(navigator.credentials.create({ publicKey, signal }), signal);
  const id = new Uint8Array(made.rawId);
  if (made.getClientExtensionResults().prf?.enabled) return id;
  discardPasskey(id);
  throw noPrf();
}

/** What the passkey's pseudorandom function makes of `input`, once it has verified its user. */
export async function askPasskey(
  id: Uint8Array,
  input: Uint8Array,
  signal?: AbortSignal,
): Promise<Uint8Array<ArrayBuffer>> {
  const publicKey: PublicKeyCredentialRequestOptions = {
    challenge: random(),
    allowCredentials: [{ type: 'public-key', id: id.slice() }],
    userVerification: 'required',
    extensions: { prf: { eval: { first: input.slice() } } },
  };
  const answer = await prompt(navigator.credentials.get({ publicKey, signal }), signal);
  const result = answer.getClientExtensionResults().prf?.results?.first;
  const secret = new Uint8Array((result as ArrayBuffer | undefined) ?? []);
  if (secret.length === SECRET_LENGTH) return secret;
  throw noPrf();
}

/** Lets the user's passkey manager drop one that opens nothing. Nothing depends on whether it does. */
export function discardPasskey(id: Uint8Array): void {
  (globalThis.PublicKeyCredential as Signals | undefined)
    ?.signalUnknownCredential?.({ rpId: location.hostname, credentialId: toBase64Url(id) })
    .catch(() => undefined);
}

async function prompt(
  asked: Promise<Credential | null>,
  signal: AbortSignal | undefined,
): Promise<PublicKeyCredential> {
  const answer = await asked.catch((cause: unknown) => {
    throwIfAborted(signal);
    const { name } = Object(cause) as { name?: string };
    // Browsers do not tell these cases apart, lest a page learn which passkeys there are.
    if (name === 'NotAllowedError' || name === 'AbortError') throw refused(cause);
    throw unsupported(`The browser could not use a passkey (${messageOf(cause)}).`, cause);
  });
  if (answer) return answer as PublicKeyCredential;
  throw refused();
}

function refused(cause?: unknown): QuorateError {
  const message =
    'The prompt for a passkey was cancelled or timed out, or the passkey was not at hand. Try again, or use the passphrase.';
  return new QuorateError('refused', message, { cause });
}

function noPrf(): QuorateError {
  return unsupported(
    "That passkey lacks WebAuthn's prf extension, so it cannot hold a key. Use another device or passkey manager, or the passphrase.",
  );
}

function unsupported(message: string, cause?: unknown): QuorateError {
  return new QuorateError('unsupported-runtime', message, { cause });
}
