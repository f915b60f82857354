// Reads the parameters of an OpenID4VP request. Those that the standard does not define are ignored, as it asks.

import { wrongType } from '../../runtime/bytes.js';
import { overLimit } from '../../runtime/errors.js';
import { MAX_FRAGMENT, RESPONSE_PATH, secureUrl } from '../protocol.js';
import { unsupported, unusable } from './faults.js';
import { CLIENT_PREFIX, ROUTE } from './protocol.js';
import { expectProofAccepted, readQuery, type Query } from './read-query.js';

export interface Parameters {
  /** Where the answer goes. */
  uri: string;
  origin: string;
  clientId: string;
  nonce: string;
  state: string | undefined;
  query: Query;
}

/** Passing over one of these would answer something other than what was asked. */
const UNSUPPORTED = {
  request_uri: 'request_uri',
  request: 'a signed request (the parameter request)',
  presentation_definition: 'presentation_definition',
  presentation_definition_uri: 'presentation_definition_uri',
  transaction_data: 'transaction_data',
  client_id_scheme: 'client_id_scheme, from a draft before 1.0',
  client_metadata_uri: 'client_metadata_uri, from a draft before 1.0',
  scope: 'scope',
};

/** Anyone can write a request, so its origin counts only because the answer goes nowhere else. */
export function readRequest(address: string): Parameters {
  const fields = fieldsOf(address);
  const optional = (name: string): string | undefined => {
    const [value, ...more] = fields.getAll(name);
    if (more.length === 0) return value || undefined;
    throw unusable(`has more than one ${name}`);
  };
  const required = (name: string): string => {
    const value = optional(name);
    if (value) return value;
    throw unusable(`has no ${name}`);
  };
  for (const [name, part] of Object.entries(UNSUPPORTED))
    if (fields.has(name)) throw unsupported(part);
  const type = required('response_type');
  if (type !== 'vp_token') throw unsupported('the response_type', type.replaceAll(' ', '+'));
  const mode = optional('response_mode') ?? 'fragment';
  if (mode !== 'direct_post') throw unsupported('the response_mode', mode);
  if (fields.has('redirect_uri')) throw unusable('must not have redirect_uri with direct_post');

  const clientId = required('client_id');
  if (!clientId.includes(':')) throw unsupported('a pre-registered client_id');
  if (!clientId.startsWith(CLIENT_PREFIX))
    throw unsupported('the client_id prefix', clientId.split(':', 1)[0]);
  const uri = clientId.slice(CLIENT_PREFIX.length);
  if ((optional('response_uri') ?? uri) !== uri)
    throw unusable('names one site in client_id and sends the answer to another');
  const url = secureUrl(uri);
  if (!url || url.username || url.password || uri.includes('#'))
    throw unusable('must have an https response_uri, with no user name or fragment');

  const [nonce, state] = [required('nonce'), optional('state')];
  const query = readQuery(required('dcql_query'), nonce);
  expectProofAccepted(optional('client_metadata'), query.format);
  // Another page of the site might show a post, and so the pseudonym, to whoever wrote the request.
  if (query.format === 'quorate' && uri !== url.origin + RESPONSE_PATH)
    throw unusable(`must send an answer of the format quorate to ${RESPONSE_PATH}`);
  return { uri: url.href, origin: url.origin, clientId, nonce, state, query };
}

function fieldsOf(address: string): URLSearchParams {
  if (typeof address !== 'string') throw wrongType('address', 'a string', address);
  if (address.length > MAX_FRAGMENT)
    throw overLimit(`An OpenID4VP request has at most ${MAX_FRAGMENT} characters.`);
  const text = address.trim();
  if (!URL.canParse(text)) throw unusable('is not an address');
  const { hash, searchParams } = new URL(text);
  return hash.startsWith(ROUTE) ? new URLSearchParams(hash.slice(ROUTE.length)) : searchParams;
}
