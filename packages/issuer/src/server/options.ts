import { isLoopback } from '@quorate/sdk/internal/node';
import { MAX_WALLET_FRAME } from '@quorate/sdk/internal/protocol';
import { z } from 'zod';

import { invalid } from '../errors.js';
import type { Limits } from '../types/options.js';
import { flag, integer, must, optionsOf } from '../validation.js';
import { readOrigin } from './origins.js';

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

const pem = z.custom<string | Buffer>(
  (given) => (typeof given === 'string' || Buffer.isBuffer(given)) && given.includes('-----BEGIN '),
  must('the contents of a PEM file'),
);
const hostName = must('a name or an address, such as 127.0.0.1');

export const SERVER_FIELDS = {
  host: z
    .string(hostName)
    .trim()
    .overwrite((host) => host.replace(/^\[(.*)\]$/, '$1'))
    .min(1, hostName)
    .default('127.0.0.1'),
  port: integer(0, 65_535).default(0),
  tls: optionsOf({ cert: pem, key: pem }).optional(),
  allowPlainWs: flag.default(false),
  origins: z.array(z.unknown(), must('a list, such as ["https://wallet.example"]')).optional(),
  trustProxy: flag.default(false),
  limits: optionsOf({
    ...Object.fromEntries(Object.keys(DEFAULT_LIMITS).map((name) => [name, integer(1).optional()])),
    frameBytes: integer(MIN_FRAME_BYTES, MAX_WALLET_FRAME).optional(),
  }).default({}),
};

type Parsed = z.output<z.ZodObject<typeof SERVER_FIELDS>>;

export interface Settings extends Pick<Parsed, 'host' | 'port' | 'tls' | 'trustProxy'> {
  origins: ReadonlySet<string> | undefined;
  limits: Limits;
  /** For clients that reach the node directly over loopback. */
  loopbackLimits: Limits;
}

/** Checks what the fields say together, and fills in the limits. */
export function toSettings(parsed: Parsed): Settings {
  const { host, port, tls, trustProxy, allowPlainWs, limits } = parsed;
  if (!tls && !allowPlainWs && !isLoopback(host)) {
    throw invalid(
      `host ${JSON.stringify(host)} is not loopback, so sign-in tokens would cross the network in the clear. ` +
        'Set tls, or listen on 127.0.0.1 behind a TLS proxy, or set allowPlainWs if that proxy is on a private network.',
    );
  }
  const origins = parsed.origins && new Set(parsed.origins.map(readOrigin));
  return { host, port, tls, trustProxy, origins, ...checkLimits(limits) };
}

function checkLimits(options: object): Pick<Settings, 'limits' | 'loopbackLimits'> {
  const given: Partial<Limits> = Object.fromEntries(
    Object.entries(options).filter(([, value]) => value !== undefined),
  );
  const limits = { ...DEFAULT_LIMITS, ...given };
  // Or else a long request would be told to try again for ever.
  for (const name of ['requestBytes', 'requestBytesPerAddress', 'bufferedBytes'] as const) {
    if (limits[name] < limits.frameBytes)
      throw invalid(`limits.${name} must be at least limits.frameBytes, ${limits.frameBytes}.`);
  }
  const unmetered = given.rate === undefined && given.burst === undefined ? { rate: Infinity } : {};
  return { limits, loopbackLimits: { ...limits, ...LOOPBACK_DEFAULTS, ...unmetered, ...given } };
}
