import { availableParallelism } from 'node:os';

import { expectOptions } from '@quorate/sdk/internal/runtime';

import { expectWhole, invalid } from './errors.js';
import { SERVER_OPTIONS, type ServerOptions } from './front/options.js';
import type { IssuerOptions, Quota, Quotas, StorageOptions } from './options.js';
import { expectPolicy } from './signing/decide.js';

const MAX_DEFAULT_THREADS = 8;
const MAX_THREADS = 64;
const MAX_REPLICAS = 8;
const DAY = 86_400;
const OPTIONS = [
  'url',
  'replicas',
  'replica',
  'storage',
  'refresh',
  'auditRetention',
  'threads',
  'policy',
  'rawSigning',
  'evaluation',
  'quotas',
  'onError',
  'onEvent',
];

/** Checks the options that neither the server nor the store checks for itself. */
export function checkOptions(options: IssuerOptions): { threads: number; server: ServerOptions } {
  const {
    threads = Math.min(availableParallelism(), MAX_DEFAULT_THREADS),
    replicas = [],
    replica = 1,
    refresh = {},
    storage,
    policy,
    quotas = {},
  } = expectOptions(options, 'options', [...OPTIONS, ...SERVER_OPTIONS]);
  expectPolicy(policy);
  if (!storage) {
    throw invalid(
      "storage is missing. Give { database, secret }, or 'memory' for a node whose share ends with it.",
    );
  }
  checkRawSigning(options.rawSigning);
  const { auditRetention = 'forever' } = options;
  if (auditRetention !== 'forever') expectWhole(auditRetention, 'auditRetention, in seconds,', DAY);
  expectWhole(threads, 'threads', 0, MAX_THREADS);
  if (!Array.isArray(replicas) || replicas.length >= MAX_REPLICAS)
    throw invalid(`replicas must be a list of at most ${MAX_REPLICAS - 1} addresses.`);
  expectWhole(replica, 'replica', 1, replicas.length + 1);
  if (replicas.length > 0 && storage === 'memory')
    throw invalid('replicas need a storage that they share.');
  if (storage !== 'memory') checkBackup(storage);
  const { every = 1, join = true } = expectOptions(refresh, 'refresh', ['every', 'join']);
  expectWhole(every, 'refresh.every', 1);
  for (const [name, flag] of Object.entries({
    'refresh.join': join,
    evaluation: options.evaluation,
  })) {
    if (flag !== undefined && typeof flag !== 'boolean')
      throw invalid(`${name} must be true or false.`);
  }
  if (checkQuotas(quotas) > 0 && typeof policy !== 'object')
    throw invalid('quotas count per account, so they need a policy with signIn.');
  return {
    threads,
    server: Object.fromEntries(
      Object.entries(options).filter(([name]) => SERVER_OPTIONS.includes(name)),
    ),
  };
}

function checkRawSigning(rawSigning: IssuerOptions['rawSigning']): void {
  if (rawSigning === undefined || typeof rawSigning === 'boolean') return;
  const hidden: unknown =
    typeof rawSigning === 'object' && expectOptions(rawSigning, 'rawSigning', ['hidden']).hidden;
  if (!Array.isArray(hidden))
    throw invalid('rawSigning must be true, false, or { hidden } with a list of positions.');
  for (const position of hidden as number[])
    expectWhole(position, 'A position in rawSigning.hidden', 0);
}

function checkBackup(storage: StorageOptions): void {
  const { backup = false } = expectOptions(storage, 'storage', ['database', 'secret', 'backup']);
  if (backup === false || (typeof backup === 'string' && backup.trim() !== '')) return;
  throw invalid('storage.backup must be the path of a file, or false.');
}

/** Gives how many there are. */
function checkQuotas(quotas: Quotas): number {
  const { types = {}, ...kinds } = expectOptions(quotas, 'quotas', [
    'credentials',
    'types',
    'messages',
    'evaluations',
  ]);
  const byType = Object.entries(expectOptions(types, 'quotas.types')).map(
    ([type, quota]) => [`types.${type}`, quota] as const,
  );
  const all = [...Object.entries<Quota | undefined>(kinds), ...byType].filter(
    ([, quota]) => quota !== undefined,
  );
  for (const [name, quota] of all) {
    const { limit, period = 1 } = expectOptions(quota as Quota, `quotas.${name}`, [
      'limit',
      'period',
    ]);
    expectWhole(limit, `quotas.${name}.limit`, 0);
    expectWhole(period, `quotas.${name}.period`, 1);
  }
  return all.length;
}
