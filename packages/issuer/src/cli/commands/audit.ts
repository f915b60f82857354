import { once } from 'node:events';

import { say } from '@quorate/sdk/internal/node';

import type { Config } from '../config/config.js';
import { withStore } from '../config/storage.js';
import { spell } from '../io/accounts.js';

const PAGE = 1000;

export function audit(config: Config, options: { json?: boolean; after?: number }): Promise<void> {
  return withStore(config, async (store) => {
    let { after = 0 } = options;
    for (let page; (page = await store.audit(after, PAGE)).length > 0;) {
      const lines = page.map(({ id, time: milliseconds, event, details }) => {
        const time = new Date(milliseconds).toISOString();
        return options.json
          ? JSON.stringify({ id, time, event, details })
          : `${id}  ${time}  ${event}  ${Object.entries(details).map(describe).join(' ')}`;
      });
      say(...lines);
      after = page.at(-1)?.id ?? after;
      if (process.stdout.writableNeedDrain) await once(process.stdout, 'drain');
    }
  });
}

function describe([name, value]: [string, unknown]): string {
  return `${name}=${spell(value)}`;
}
