// Compiles the npm packages and bundles the apps, each into its dist/.

import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

import { buildAddons } from './addons.mjs';
import { buildModules } from './wasm.mjs';
import { buildIfStale, fingerprint } from './cache.mjs';
import { buildContracts } from './contracts.mjs';
import { root, runInstalled, runTsc, step, together } from './process.mjs';

const RECIPE = [
  'package-lock.json',
  'tsconfig.base.json',
  'scripts/lib/packages.mjs',
  'scripts/lib/chunks.mjs',
  'scripts/lib/glue.mjs',
];
/** The issuer's package holds the wallet app, for `quorate wallet`. */
const WALLET_HOME = join(root, 'packages/issuer/wallet');

const isSdk = (folder) => basename(folder) === 'sdk';

/**
 * Builds the WebAssembly, the native addons and the contract, then the packages. A `quick` build has
 * no addons, and WebAssembly that may be unoptimised. It checks no types.
 */
export async function buildPackages({ quick = false } = {}) {
  await together([buildModules({ quick }), !quick && buildAddons(), buildContracts()]);
  // The others need the SDK's declarations.
  const [sdk, ...others] = workspaces('packages');
  await buildWorkspace(sdk, compile);
  await together(others.map((workspace) => buildWorkspace(workspace, compile)));
}

/** Builds the packages, then the apps. */
export async function buildEverything(options) {
  await buildPackages(options);
  await together(workspaces('apps').map((workspace) => buildWorkspace(workspace, bundle)));
}

/** The workspaces in a folder, each after those that it depends on. */
function workspaces(parent) {
  return readdirSync(join(root, parent))
    .map((name) => describe(join(root, parent, name)))
    .filter(Boolean)
    .sort((left, right) => left.sources.length - right.sources.length);
}

function describe(folder) {
  const manifest = join(folder, 'package.json');
  if (!existsSync(manifest)) return undefined;
  const { name, dependencies = {} } = JSON.parse(readFileSync(manifest, 'utf8'));
  const siblings = Object.keys(dependencies)
    .filter((dependency) => dependency.startsWith('@quorate/'))
    .flatMap((dependency) => describe(join(root, 'packages', dependency.split('/')[1])).sources);
  return { name, folder, sources: [folder, ...siblings] };
}

function buildWorkspace(workspace, emit) {
  const { name, folder, sources } = workspace;
  const dist = join(name === '@quorate/wallet' ? WALLET_HOME : folder, 'dist');
  return buildIfStale({
    name: name.split('/')[1],
    inputs: () => fingerprint([...RECIPE, ...sources]),
    outputs: [dist],
    async build(scratch) {
      step(`Building ${name}`);
      const fresh = join(scratch, 'new');
      await emit(workspace, fresh);
      if (existsSync(dist)) renameSync(dist, join(scratch, 'old'));
      mkdirSync(dirname(dist), { recursive: true });
      renameSync(fresh, dist);
    },
  });
}

async function compile({ folder }, outDir) {
  const project = ['--project', join(folder, 'tsconfig.build.json'), '--outDir', outDir];
  const how = ['--noCheck', ...(isSdk(folder) ? ['--emitDeclarationOnly'] : [])];
  await runTsc([...project, ...how], { quiet: true });
  const [generated, copies] = [join(folder, 'src/generated'), join(outDir, 'generated')];
  if (!existsSync(generated)) return;
  cpSync(generated, copies, { recursive: true, filter: (path) => !path.endsWith('.ts') });
  if (isSdk(folder)) await (await import('./chunks.mjs')).writeChunks(folder, outDir);
}

function bundle({ folder }, outDir) {
  return runInstalled('vite', ['build', folder, '--outDir', outDir], { quiet: true });
}
