import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';

import { messageOf, say, UsageError } from '@quorate/sdk/internal/node';

import { hasCode, invalid } from '../../errors.js';
import { fileError, OWNER_ONLY, replaceFile } from '../../files.js';
import { cardOf } from '../../member/identity.js';
import { isPostgres } from '../../store/driver.js';
import { openStore } from '../../store/store.js';
import { signingKey } from '../../types/card.js';
import { backupWarnings } from '../config/backup-path.js';
import { loadConfig, parseConfig, type Config } from '../config/config.js';
import { hasSecret, storageOf, withStore } from '../config/storage.js';
import { template, type Choices } from '../config/template.js';
import { createFile, toJson } from '../io/files.js';
import { sayJson, warn } from '../io/terminal.js';

export async function init(path: string, choices: Choices): Promise<void> {
  if (!existsSync(path)) await writeConfig(path, choices);
  else if (Object.keys(choices).length > 0)
    throw invalid(`${path} exists. Edit it, and run init without options to create the rest.`);
  const config = await loadConfig(path);
  const { database, secretFile, backup } = config.storage;
  if (backup && existsSync(backup) && !isPostgres(database) && !existsSync(database)) {
    throw invalid(
      `${backup} exists. Run "quorate restore" on it to bring that node back, or move it away to create a new one.`,
    );
  }
  if (backup) {
    await mkdir(dirname(backup), { recursive: true, mode: 0o700 }).catch((error: unknown) => {
      throw fileError('write', backup, error);
    });
  }

  // A new secret could not open an old database.
  const drawsSecret = !hasSecret(config) && (isPostgres(database) || !existsSync(database));
  if (drawsSecret) await createFile(secretFile, `${randomBytes(32).toString('hex')}\n`, OWNER_ONLY);
  const store = await openStore(await storageOf(config), { create: true }).catch(
    async (error: unknown) => {
      if (drawsSecret && hasCode(error, 'wrong-passphrase')) await rm(secretFile);
      throw error;
    },
  );
  const current = await cardOf(store, config).finally(() => store.close());
  if (drawsSecret) say(`Wrote ${secretFile}. Keep a copy: without it, no backup can be opened.`);

  const cardFile = join(dirname(path), 'card.json');
  if (existsSync(cardFile)) {
    warn(`${cardFile} exists, and is kept. "quorate card" prints the current card.`);
  } else {
    await createFile(cardFile, toJson(current));
    say(`Wrote ${cardFile}. It is public: send it to whoever proposes the committee.`);
  }
  say(`This node's key is ${signingKey(current.identity)}.`);
  backupWarnings(config).forEach(warn);
}

export async function card(config: Config, { out }: { out?: string }): Promise<void> {
  const current = await withStore(config, (store) => cardOf(store, config));
  if (out === undefined) sayJson(current);
  else await replaceFile(out, toJson(current));
}

async function writeConfig(path: string, { url, ...others }: Choices): Promise<void> {
  if (url === undefined)
    throw new UsageError('Give the address of the node, as in --url wss://issuer.example.');
  const text = template({ url, ...others });
  try {
    parseConfig(text, 'init', {});
  } catch (error) {
    throw new UsageError(messageOf(error).replace(/^init.*?: (storage\.)?/, '--'));
  }
  await mkdir(dirname(path), { recursive: true }).catch((error: unknown) => {
    throw fileError('write', path, error);
  });
  // A connection string may hold a password.
  await createFile(path, text, isPostgres(others.database ?? '') ? OWNER_ONLY : undefined);
  say(`Wrote ${path}. Add the credential types and a policy to it.`);
}
