import type { IssuerOptions } from '../../types/options.js';
import { readText } from '../io/files.js';
import type { Config } from './config.js';
import { storageOf } from './storage.js';

/** The options of the configured node, but for its rules of issuing. */
export async function nodeOptions(config: Config): Promise<Omit<IssuerOptions, 'policy'>> {
  const { url, replicas, replica, listen, tls, allowPlainWs, trustProxy } = config;
  const { origins, limits, refresh, auditRetention, threads } = config;
  return {
    ...{ url, replicas, replica, ...listen, allowPlainWs, trustProxy },
    ...{ origins, limits, refresh, auditRetention, threads },
    tls: tls && { cert: await readText(tls.cert), key: await readText(tls.key) },
    storage: await storageOf(config),
  };
}
