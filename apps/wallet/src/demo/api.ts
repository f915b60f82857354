// The controls of scripts/demo. No deployed issuer has them.

/** What one issuer's policy was shown of a request. */
export interface IssuerReport {
  issuer: number;
  attributes: Record<string, string>;
  expires: string;
}

export interface IssuerStates {
  /** The committee's key, which is new each time that the demo starts. */
  committee: string;
  online: boolean[];
}

export interface Standing {
  name: string;
  revoked: boolean;
}

export type OrderKind = 'revoke' | 'reset';

export async function callDemo<T>(path: string, body?: object): Promise<T> {
  const headers = { 'Content-Type': 'application/json' };
  const post = body && { method: 'POST', headers, body: JSON.stringify(body) };
  const response = await fetch(path, post).catch((cause: unknown) => {
    throw new Error('The demo has stopped. Run npm start again, and reload this page.', { cause });
  });
  if (response.ok) return (await response.json()) as T;
  const { error } = (await response.json().catch(() => ({}))) as { error?: string };
  throw new Error(error ?? `The demo answered ${path} with status ${response.status}.`);
}

export function issuerStates(): Promise<IssuerStates> {
  return callDemo('demo/issuers');
}

export function setOnline(issuer: number, online: boolean): Promise<IssuerStates> {
  return callDemo('demo/issuers', { issuer, online });
}

/** `sub` names an account at the demo's provider. */
export function standingOf(sub: string): Promise<Standing> {
  return callDemo('demo/account', { sub });
}

/** Resolves once the shop has the new list. A reset also lifts a revocation. */
export function placeOrder(sub: string, kind: OrderKind): Promise<Standing> {
  return callDemo('demo/orders', { sub, kind });
}

/** `nonce` is that of the request's sign-in. */
export function issuerReports(nonce: unknown): Promise<IssuerReport[]> {
  return callDemo('demo/sightings', { nonce });
}
