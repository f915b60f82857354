// TypeDoc's model of the packages' public entries, with every type of ours that those refer to.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';

import { Application, Comment, TSConfigReader } from 'typedoc';

import { root, Stop } from '../process.mjs';

const PACKAGES = ['sdk', 'issuer', 'swap'];
const DOCUMENTED = 'Interface TypeAlias Variable Class Function Method Accessor'.split(' ');
const OPTIONS = {
  plugin: ['typedoc-plugin-markdown', 'typedoc-plugin-missing-exports'],
  placeInternalsInOwningModule: true,
  // On the built declarations, which have nothing of private members.
  tsconfig: join(import.meta.dirname, 'tsconfig.json'),
  skipErrorChecking: true,
  logLevel: 'Warn',
  sort: ['source-order'],
  sortEntryPoints: false,
  validation: { notDocumented: true, notExported: false, invalidLink: true },
  requiredToBeDocumented: DOCUMENTED,
  packagesRequiringDocumentation: PACKAGES.map((name) => `@quorate/${name}`),
  excludeInternal: true,
  excludeExternals: true,
  disableSources: true,
  readme: 'none',
};

/** The project has a module for each entry, under the name that users import. */
export async function readProject(outputOptions) {
  const entries = PACKAGES.flatMap((name) => entriesOf(join(root, 'packages', name)));
  const options = { ...OPTIONS, ...outputOptions, entryPoints: entries.map(({ types }) => types) };
  const app = await Application.bootstrapWithPlugins(options, [new TSConfigReader()]);
  app.converter.on('resolveBegin', ({ project }) => {
    for (const [index, { name, source }] of entries.entries()) {
      const comment = new Comment([{ kind: 'text', text: headerOf(source) }]);
      Object.assign(project.children[index], { name, comment });
    }
  });
  const project = await app.convert();
  app.validate(project);
  if (app.logger.hasWarnings()) throw new Stop('Fix the doc comments that TypeDoc names above.');
  return { app, project };
}

function entriesOf(folder) {
  const { name, exports } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  return Object.entries(exports)
    .filter(([subpath, target]) => !subpath.startsWith('./internal') && target['quorate-source'])
    .map(([key, to]) => ({
      name: name + key.slice(1),
      source: join(folder, to['quorate-source']),
      types: join(folder, to.types),
    }));
}

function headerOf(path) {
  const [header = ''] = /^(\/\/.*\n)+|^\/\*\*[^]*?\*\//.exec(readFileSync(path, 'utf8')) ?? [];
  return header.replace(/^\/\*\*|\*\/$|^ *(\* ?(?!\/)|\/\/ ?)|@packageDocumentation/gm, '').trim();
}
