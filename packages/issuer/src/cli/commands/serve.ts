import { setTimeout as sleep } from 'node:timers/promises';

import type { CommitteeFile, Provider } from '@quorate/sdk';
import { interruption, messageOf } from '@quorate/sdk/internal/node';
import { QuorateError } from '@quorate/sdk/internal/runtime';
import type { Logger } from 'pino';

import { IssuerNode } from '../../node.js';
import { oidcTermsOf } from '../../policy/terms.js';
import { numberAmong, type IssuerCard } from '../../types/card.js';
import type { IssuerEvent } from '../../types/events.js';
import { formatAddress } from '../config/address.js';
import type { Config } from '../config/config.js';
import { nodeOptions } from '../config/node-options.js';
import { loadPolicy } from '../config/policy.js';
import { differingProviders } from '../config/providers.js';
import { secretWarnings, withStore } from '../config/storage.js';
import { inFile } from '../io/files.js';
import { takeOutputForLog } from '../io/terminal.js';
import { logError, logEvent, openLog } from '../monitoring/log.js';
import { LogOutput } from '../monitoring/log-output.js';
import { Metrics } from '../monitoring/metrics.js';
import { startMonitor, type Monitor } from '../monitoring/monitor.js';
import { thresholdWarnings } from '../proposals/quota.js';
import { addressesOf, differingTypes } from '../proposals/summary.js';
import { updateCopy } from './committee.js';

const GRACE = 10_000;
const TICK = 250;
/** How often the committee file is checked, besides at each new epoch. */
const COPY_INTERVAL = 5_000;

type Configured = Config & { providers: readonly Provider[] | undefined };

export async function serve(config: Config): Promise<void> {
  const interrupted = interruption();
  const policy = await loadPolicy(config);
  // Opened first, since the node would create a database that is missing.
  await withStore(config, async () => {
    const { rawSigning, evaluation, quotas, monitoring } = config;
    const output = new LogOutput(takeOutputForLog());
    const [log, metrics] = [openLog(config, output), new Metrics(output)];
    const options = { ...(await nodeOptions(config)), policy, rawSigning, evaluation, quotas };

    const onError = (error: QuorateError): void => logError(log, error);
    const onEvent = (event: IssuerEvent): void => {
      metrics.count(event);
      logEvent(log, event);
    };
    const node = await inFile(config.path, () =>
      IssuerNode.start({ ...options, onError, onEvent }),
    );

    let monitor: Monitor | undefined;
    try {
      if (monitoring !== 'off') {
        const look = () => ({ status: node.status(), summary: node.tracker.summary });
        monitor = await inFile(config.path, () => startMonitor(monitoring, metrics, look));
      }
      if (policy === 'open') log.warn('The policy is open: this node issues anything to anyone.');
      for (const warning of secretWarnings(config)) log.warn('%s', warning);
      const follow = epochFollower(
        { ...config, providers: oidcTermsOf(policy)?.providers },
        node,
        log,
      );
      await follow();
      const [{ url }, { backend }] = [config, node.status()];
      log.info(
        { url, listen: formatAddress(config.listen), monitoring: monitor?.url, backend },
        'listening',
      );

      while (!interrupted.aborted) {
        if (node.status().state === 'closing')
          throw new QuorateError('closed', 'The node stopped after the fault in its log.');
        await follow();
        await sleep(TICK, undefined, { signal: interrupted }).catch(() => undefined);
      }
      log.info('stopping');
    } finally {
      await node.close(interrupted.aborted ? GRACE : 0);
      monitor?.close();
    }
    log.info('stopped');
  });
}

/** Gives a function that keeps the committee file, and the warnings, up with the node's epoch. */
function epochFollower(config: Configured, node: IssuerNode, log: Logger): () => Promise<void> {
  let [seen, checkedAt, lastFault] = [0, -Infinity, ''];
  return async () => {
    const { epoch = 0 } = node.status();
    if (epoch === seen && performance.now() - checkedAt < COPY_INTERVAL) return;
    const { file } = node.tracker;
    if (!file) return;
    if (epoch !== seen) for (const each of warnings(config, file, node.card)) log.warn('%s', each);
    [seen, checkedAt] = [epoch, performance.now()];
    try {
      if (await updateCopy(config, file))
        log.info({ path: config.committeeFile, epoch }, 'wrote the committee file');
      lastFault = '';
    } catch (error) {
      if (lastFault !== messageOf(error)) log.warn('%s', (lastFault = messageOf(error)));
    }
  };
}

function warnings(config: Configured, file: CommitteeFile, card: IssuerCard): string[] {
  const found = thresholdWarnings(file);
  const differing = differingTypes(config.credentials, file.credentials);
  if (differing.length > 0) {
    found.push(
      `The committee and ${config.path} differ in the definition of ${differing.join(', ')}. The committee's holds until a resharing.`,
    );
  }
  const providers = differingProviders(config.providers, file.providers);
  if (providers.length > 0) {
    found.push(
      `The committee and ${config.path} differ in the provider ${providers.join(', ')}. Its users may be refused until a resharing.`,
    );
  }
  const listed = file.issuers[numberAmong(file.issuers, card) - 1];
  if (listed && addressesOf(listed) !== addressesOf(card)) {
    found.push(
      `The committee has this node at ${addressesOf(listed)}, and ${config.path} at ${addressesOf(card)}. Wallets and peers use the former until a resharing.`,
    );
  }
  return found;
}
