import { say } from '@quorate/sdk/internal/node';

import { invalid } from '../../errors.js';
import type { Store } from '../../store/store.js';
import { numberAmong } from '../../types/card.js';
import type { Config } from '../config/config.js';
import { committeeOf, withStore } from '../config/storage.js';
import { sayJson } from '../io/terminal.js';

export interface ListedBan {
  /** Absent for a former member. */
  issuer: number | undefined;
  key: string;
  since: string;
  reason: string;
}

export async function listBans(store: Store): Promise<ListedBan[]> {
  const { issuers = [] } = (await committeeOf(store)) ?? {};
  return (await store.summary()).bans.map(({ peer, reason, time }) => ({
    issuer: numberAmong(issuers, { identity: peer }) || undefined,
    key: peer,
    since: new Date(time).toISOString(),
    reason,
  }));
}

export function describeBan({ issuer, key, since, reason }: ListedBan): string {
  return `${issuer ? `issuer ${issuer}` : `former member ${key}`}, since ${since}: ${reason}`;
}

export async function showBans(config: Config, { json }: { json?: boolean }): Promise<void> {
  const bans = await withStore(config, listBans);
  if (json) sayJson(bans);
  else say(...(bans.length > 0 ? bans.map(describeBan) : ['No issuer is banned.']));
}

export function liftBan(config: Config, issuer: number): Promise<void> {
  return withStore(config, async (store) => {
    const ban = (await listBans(store)).find((each) => each.issuer === issuer);
    if (!ban || !(await store.liftBan(ban.key)))
      throw invalid(`Issuer ${issuer} is not banned. "quorate bans list" shows who is.`);
    say(`Lifted the ban on issuer ${issuer}. A running node links to it afresh.`);
  });
}
