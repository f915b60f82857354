// The controls of scripts/demo. No deployed issuer has them.

/** What one issuer's policy was shown of a request. */
export interface Sighting {
  issuer: number;
  attributes: Record<string, string>;
  expires: string;
}

export interface IssuerStates {
  /** The committee's key, which is new each time that the demo starts. */
  committee: string;
  online: boolean[];
}

async function call<T>(path: string, body?: object): Promise<T> {
  const post = { method: 'POST', headers: { 'Content-Type': 'application/json' } };
  const response = await fetch(path, body && { ...post, body: JSON.stringify(body) }).catch(() => {
    throw new Error('The demo has stopped. Run npm start again, and reload this page.');
  });
  const answer = (await response.json()) as T & { error?: string };
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

export function issuerStates(): Promise<IssuerStates> {
  return call('demo/issuers');
}

export function setOnline(issuer: number, online: boolean): Promise<IssuerStates> {
  return call('demo/issuers', { issuer, online });
}

/** `token` is the one that the request carried. */
export function sightings(token: string): Promise<Sighting[]> {
  return call('demo/sightings', { token });
}
