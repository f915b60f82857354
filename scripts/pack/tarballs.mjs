// Packs each built package with its licence and a README.

import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { root, run, step } from '../lib/process.mjs';
import { mapValues, PACKAGES, releasedManifest, SDK, writeManifest } from './manifest.mjs';
import { stage } from './stage.mjs';

const LAUNCHER = './bin/launcher.js';

const tarballName = (name, version) => `${name.slice(1).replace('/', '-')}-${version}.tgz`;

/** Gives the paths of the tarballs, which it writes into `destination`. */
export async function writeTarballs(destination) {
  step('Packing');
  const scratch = mkdtempSync(join(tmpdir(), 'quorate-pack-'));
  try {
    const tarballs = [];
    for (const name of PACKAGES) {
      const folder = join(scratch, name);
      const manifest = releasedManifest(await stage(name, folder));
      if (manifest.bin) {
        cpSync(join(import.meta.dirname, 'launcher.js'), join(folder, LAUNCHER));
        manifest.bin = mapValues(manifest.bin, () => LAUNCHER);
      }
      writeManifest(folder, manifest);
      writeFileSync(join(folder, 'README.md'), readme(manifest));
      cpSync(join(root, 'LICENSE'), join(folder, 'LICENSE'));
      tarballs.push(join(destination, tarballName(manifest.name, manifest.version)));
    }
    mkdirSync(destination, { recursive: true });
    const folders = PACKAGES.map((name) => `./${name}`);
    const options = { cwd: scratch, quiet: true };
    await run('npm', ['pack', ...folders, '--pack-destination', destination], options);
    return tarballs;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

function readme({ name, version, description, license }) {
  const paths = [...new Set([SDK, name])].map((each) => `./${tarballName(each, version)}`);
  return `# ${name}

${description}.

**The code is unaudited. Do not trust it with real identities or money yet.**

Quorate is on no registry, so a package of this name there is a stranger's. Install it by path${name === SDK ? '' : ',\ntogether with the SDK of the same release'}:

\`\`\`sh
npm install ${paths.join(' ')}
\`\`\`

The manual is in \`docs/\` of the repository that this was packed from; start with \`docs/install.md\`.
The licence is [${license}](LICENSE).
`;
}
