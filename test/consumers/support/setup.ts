// Installs the consumers, starts the committee that they share, and stores one presentation.

import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import type { TestProject } from 'vitest/node';

import { run, start } from './commands.js';
import { copySamples, folders, inRootPackage, SAMPLES, tarball } from './folders.js';
import { listen } from './server.js';

const CREDENTIALS = [{ type: 'id-card', attributes: { country: 'string', born: 'date' } }];

export default async function setUp(project: TestProject) {
  for (const folder of Object.values(folders)) mkdirSync(folder, { recursive: true });
  for (const name of ['node', 'npm', 'sh']) {
    const path = execFileSync('sh', ['-c', `command -v ${name}`], { encoding: 'utf8' }).trim();
    symlinkSync(path, join(folders.bin, name));
  }
  await installAll(project);

  const { apps, root, tarballs } = folders;
  const page = join(apps, 'page/src');
  for (const from of [join(SAMPLES, 'node'), page]) {
    copySamples(from, tarballs);
    copySamples(from, root, inRootPackage);
  }
  writeFileSync(join(tarballs, 'credentials.json'), JSON.stringify(CREDENTIALS));
  const dev = ['quorate', 'dev', '--credentials', 'credentials.json'];
  const committee = await start(tarballs, dev, /Wrote dev-committee/);
  try {
    const stored = await run(tarballs, ['node', 'store.mjs']);
    for (const folder of [page, tarballs, root]) writeFileSync(join(folder, 'stored.mjs'), stored);
  } catch (error) {
    await committee.stop();
    throw error;
  }
  return committee.stop;
}

async function installAll(project: TestProject) {
  // It stands in for the registry of our scope, and notes whatever npm asks of it.
  const lookUps: string[] = [];
  const registry = await listen(({ url = '' }, response) => {
    lookUps.push(url);
    response.writeHead(404).end();
  });
  const flags = ['--prefer-offline', '--no-audit', '--no-fund'];
  const install = (folder: string, ...names: string[]) => {
    const where = ['--prefix', folder, `--@quorate:registry=${registry.url}`];
    return run(folder, ['npm', 'install', ...flags, ...where, ...names.map(tarball)]);
  };

  async function installApps() {
    cpSync(SAMPLES, folders.apps, { recursive: true });
    await run(folders.apps, ['npm', 'ci', ...flags]);
    await install(folders.apps, 'quorate-sdk');
  }
  async function installTarballs() {
    await install(folders.tarballs, 'quorate-issuer', 'quorate-swap');
    const withoutSdk = await run(folders.tarballs, ['quorate', '--version']).catch(String);
    project.provide('withoutSdk', withoutSdk);
    await install(folders.tarballs, 'quorate-sdk');
  }
  const installs = [installApps(), installTarballs(), install(folders.root, 'quorate')];
  await Promise.allSettled(installs);
  await registry.stop();
  await Promise.all(installs);
  project.provide('lookUps', lookUps);
}
