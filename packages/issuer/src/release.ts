import { QuorateError } from '@quorate/sdk/internal/runtime';

/** The version in package.json, which a bundled copy could not read. A test keeps the two equal. */
export const RELEASE = '0.1.0';
/** For a peer that has not said its release, as 0.1.0 does not. */
export const UNKNOWN_RELEASE = 'unknown';

/** For what a peer sends that only a later release could mean. It is never held against the peer. */
export function newerRelease(sent: string): QuorateError {
  const message = `The peer runs a newer release: it sent ${sent}. Update @quorate/issuer.`;
  return new QuorateError('unsupported-version', message);
}
