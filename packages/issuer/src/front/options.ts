import { MAX_WALLET_FRAME } from '@quorate/sdk/internal/protocol';
import { expectOptions } from '@quorate/sdk/internal/runtime';

import { expectWhole, invalid } from '../errors.js';
import { isLoopback } from './address.js';
import { readOrigins } from './origins.js';

/**
 * What wallets may take of one process. An address is an IPv4 address or an IPv6 /64. Without
 * `trustProxy`, clients on loopback are held to a limit per address only if it is given.
 */
export interface Limits {
  /** The longest frame that a wallet may send: 1,048,640 unless given, and never more. */
  frameBytes: number;
  /** Wallets' open sockets: 4,096. Peers do not count. */
  connections: number;
  /** 256. */
  connectionsPerAddress: number;
  /** Sockets that have not finished their TLS handshake or HTTP request: 1,024. */
  handshakes: number;
  /** Requests in flight: 1,024. */
  requests: number;
  /** 128. */
  requestsPerSocket: number;
  /** 256. */
  requestsPerAddress: number;
  /** The bytes of all requests in flight: 64 MiB. */
  requestBytes: number;
  /** 16 MiB. */
  requestBytesPerAddress: number;
  /** Half-received frames and unsent answers: 64 MiB. Above it, the socket with most is cut off. */
  bufferedBytes: number;
  /** New sockets and requests per second from one address: 100. */
  rate: number;
  /** How many of those may come at once: 1,000. */
  burst: number;
  /** Milliseconds for the TLS handshake and the HTTP request together: 10,000. */
  handshakeTimeout: number;
  /** Milliseconds from the first byte of a frame to its last: 30,000. */
  frameTimeout: number;
  /** Milliseconds between pings: 20,000. A socket that is silent until the next is cut off. */
  heartbeatInterval: number;
}

export interface ServerOptions {
  /** `127.0.0.1` unless given. */
  host?: string | undefined;
  /** Any free one unless given. */
  port?: number | undefined;
  /** The certificate chain and its key, as PEM, to serve wss without a proxy. */
  tls?: { cert: string | Buffer; key: string | Buffer } | undefined;
  /** Allows ws without TLS off loopback, as on a private network behind a TLS proxy. */
  allowPlainWs?: boolean | undefined;
  /** The sites whose pages may connect: any, unless given. It binds browsers only. */
  origins?: readonly string[] | undefined;
  /** Takes a client's address from the last entry of X-Forwarded-For, which the proxy must set. */
  trustProxy?: boolean | undefined;
  limits?: { [Name in keyof Limits]?: Limits[Name] | undefined } | undefined;
}

export const SERVER_OPTIONS: string[] = [
  'host',
  'port',
  'tls',
  'allowPlainWs',
  'origins',
  'trustProxy',
  'limits',
];

export const DEFAULT_LIMITS: Readonly<Limits> = {
  frameBytes: MAX_WALLET_FRAME,
  connections: 4096,
  connectionsPerAddress: 256,
  handshakes: 1024,
  requests: 1024,
  requestsPerSocket: 128,
  requestsPerAddress: 256,
  requestBytes: 64 * 2 ** 20,
  requestBytesPerAddress: 16 * 2 ** 20,
  bufferedBytes: 64 * 2 ** 20,
  rate: 100,
  burst: 1000,
  handshakeTimeout: 10_000,
  frameTimeout: 30_000,
  heartbeatInterval: 20_000,
};

const LOOPBACK_DEFAULTS: Partial<Limits> = {
  connectionsPerAddress: Infinity,
  requestsPerAddress: Infinity,
  requestBytesPerAddress: Infinity,
};
const MIN_FRAME_BYTES = 1024;
/** Longer timers fire at once. */
const MAX_LIMIT = 2 ** 31 - 1;

export interface Settings {
  host: string;
  port: number;
  tls: ServerOptions['tls'];
  origins: ReadonlySet<string> | undefined;
  trustProxy: boolean;
  limits: Limits;
  /** For clients that reach the node directly over loopback. */
  loopbackLimits: Limits;
}

/** Checks the options and fills in the defaults. It opens nothing. */
export function checkServerOptions(options: ServerOptions): Settings {
  const {
    host: given = '127.0.0.1',
    port = 0,
    tls,
    allowPlainWs = false,
    origins,
    trustProxy = false,
    limits = {},
  } = expectOptions(options, 'options', SERVER_OPTIONS);
  const host = typeof given === 'string' ? given.trim().replace(/^\[(.*)\]$/, '$1') : '';
  if (host === '') throw invalid('host must be a name or an address, such as 127.0.0.1.');
  expectWhole(port, 'port', 0, 65_535);
  for (const [name, flag] of Object.entries({ allowPlainWs, trustProxy })) {
    if (typeof flag !== 'boolean') throw invalid(`${name} must be true or false.`);
  }
  if (tls !== undefined) checkTls(tls);
  else if (!allowPlainWs && !isLoopback(host)) {
    throw invalid(
      `host ${JSON.stringify(host)} is not loopback, so sign-in tokens would cross the network in the clear. ` +
        'Set tls, or listen on 127.0.0.1 behind a TLS proxy, or set allowPlainWs if that proxy is on a private network.',
    );
  }
  const allowed = origins === undefined ? undefined : readOrigins(origins);
  return { host, port, tls, origins: allowed, trustProxy, ...checkLimits(limits) };
}

function checkTls(tls: NonNullable<ServerOptions['tls']>): void {
  const { cert, key } = expectOptions(tls, 'tls', ['cert', 'key']);
  for (const [name, pem] of Object.entries({ cert, key })) {
    if (!((typeof pem === 'string' || Buffer.isBuffer(pem)) && pem.includes('-----BEGIN ')))
      throw invalid(`tls.${name} must be the contents of a PEM file.`);
  }
}

function checkLimits(
  options: NonNullable<ServerOptions['limits']>,
): Pick<Settings, 'limits' | 'loopbackLimits'> {
  expectOptions(options, 'limits', Object.keys(DEFAULT_LIMITS));
  const given: Partial<Limits> = {};
  for (const name of Object.keys(options) as (keyof Limits)[]) {
    const value = options[name];
    if (value === undefined) continue;
    if (name === 'frameBytes')
      expectWhole(value, 'limits.frameBytes', MIN_FRAME_BYTES, MAX_WALLET_FRAME);
    else expectWhole(value, `limits.${name}`, 1, MAX_LIMIT);
    given[name] = value;
  }
  const limits = { ...DEFAULT_LIMITS, ...given };
  // Or else a long request would be told to try again for ever.
  for (const name of ['requestBytes', 'requestBytesPerAddress', 'bufferedBytes'] as const) {
    if (limits[name] < limits.frameBytes)
      throw invalid(`limits.${name} must be at least limits.frameBytes, ${limits.frameBytes}.`);
  }
  const unmetered = given.rate === undefined && given.burst === undefined ? { rate: Infinity } : {};
  return { limits, loopbackLimits: { ...limits, ...LOOPBACK_DEFAULTS, ...unmetered, ...given } };
}
