import { availableParallelism } from 'node:os';

import { MAX_FURTHER_REPLICAS } from '@quorate/sdk/internal/boundary';
import { z } from 'zod';

import { invalid } from './errors.js';
import { expectPolicy } from './policy/decide.js';
import { SERVER_FIELDS, toSettings, type Settings } from './server/options.js';
import type { IssuerOptions } from './types/options.js';
import { anObject, flag, integer, must, optionsOf, parseOptions } from './validation.js';

const MAX_DEFAULT_THREADS = 8;
export const MAX_THREADS = 64;
export const MAX_REPLICAS: number = 1 + MAX_FURTHER_REPLICAS;
const DAY = 86_400;

const address = z.string(must('an address'));
const addresses = must(`a list of at most ${MAX_FURTHER_REPLICAS} addresses`);
const callback = z.custom((given) => typeof given === 'function', must('a function')).nullish();
const quota = optionsOf({ limit: integer(0), period: integer(1).optional() }).optional();

/** The store checks the other two fields. */
const storage = optionsOf(
  {
    database: z.unknown().optional(),
    secret: z.unknown().optional(),
    backup: z
      .custom(
        (path) => path === false || (typeof path === 'string' && path.trim() !== ''),
        must('the path of a file, or false'),
      )
      .optional(),
  },
  "{ database, secret }, or 'memory' for a node whose share ends with it",
);

const schema = optionsOf({
  ...SERVER_FIELDS,
  url: address.optional(),
  replicas: z.array(address, addresses).max(MAX_FURTHER_REPLICAS, addresses).default([]),
  replica: integer(1, MAX_REPLICAS).default(1),
  storage: z.unknown().optional(),
  refresh: optionsOf({ every: integer(1).optional(), join: flag.optional() }).optional(),
  auditRetention: z
    .custom(
      (given) => given === 'forever' || integer(DAY).safeParse(given).success,
      must(`'forever', or a whole number of seconds from ${DAY}`),
    )
    .optional(),
  threads: integer(0, MAX_THREADS).default(Math.min(availableParallelism(), MAX_DEFAULT_THREADS)),
  policy: z.unknown().optional(),
  rawSigning: z
    .union(
      [flag, z.strictObject({ hidden: z.array(integer(0)) })],
      must('true, false, or { hidden } with a list of positions'),
    )
    .optional(),
  evaluation: flag.optional(),
  quotas: optionsOf({
    credentials: quota,
    // Not `z.record`, which refuses an instance of a class.
    types: anObject().pipe(z.object({}).catchall(quota)).optional(),
    messages: quota,
    evaluations: quota,
  }).default({}),
  onError: callback,
  onEvent: callback,
  signal: z.unknown().optional(),
});

export type CheckedOptions = IssuerOptions & { threads: number; replica: number; server: Settings };

export function checkOptions(options: IssuerOptions): CheckedOptions {
  const parsed = parseOptions(schema, options);
  const { threads, replica, replicas, quotas } = parsed;
  expectPolicy(options.policy);
  parseOptions(integer(1, replicas.length + 1), replica, 'replica');
  if (options.storage !== 'memory') parseOptions(storage, options.storage, 'storage');
  else if (replicas.length > 0) throw invalid('replicas need a storage that they share.');
  const { types = {}, ...kinds } = quotas;
  const hasQuotas = [kinds, types].some((each) => Object.values(each).some(Boolean));
  if (hasQuotas && typeof options.policy !== 'object')
    throw invalid('quotas count per account, so they need a policy with signIn.');
  return { ...options, threads, replica, server: toSettings(parsed) };
}
