// The API reference: an index, and a page for each entry, which TypeDoc makes from the doc comments.

import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { Application, Comment, Converter, TSConfigReader } from 'typedoc';
import { ModuleRouter } from 'typedoc-plugin-markdown';
import ts from 'typescript';

import { root, Stop } from '../process.mjs';

const NOTICE = '<!-- Written by `npm run api` from the doc comments. Edit those instead. -->\n\n';
const OPTIONS = {
  plugin: ['typedoc-plugin-markdown'],
  tsconfig: join(root, 'tsconfig.json'),
  skipErrorChecking: true,
  logLevel: 'Warn',
  sort: ['source-order'],
  groupOrder: ['Functions', 'Classes', 'Variables', '*'],
  validation: { notDocumented: true, notExported: false, invalidLink: true },
  requiredToBeDocumented: [
    'Interface',
    'TypeAlias',
    'Variable',
    'Class',
    'Function',
    'Method',
    'Accessor',
  ],
  packagesRequiringDocumentation: ['@quorate/sdk', '@quorate/issuer', '@quorate/swap'],
  excludeInternal: true,
  excludeExternals: true,
  disableSources: true,
  readme: 'none',
  router: 'flat',
  hidePageHeader: true,
  hideBreadcrumbs: true,
  useCodeBlocks: true,
  useHTMLAnchors: true,
  parametersFormat: 'table',
  interfacePropertiesFormat: 'table',
  classPropertiesFormat: 'table',
  typeDeclarationFormat: 'table',
  tableColumnSettings: { hideInherited: true, hideModifiers: true, hideOverrides: true },
};

const BEFORE_PLUGINS = 1000;

const stemOf = ({ name }) => name.replace('@quorate/', '').replaceAll('/', '-');

/** The text of each page, by its path below docs/. */
export async function reference(entries) {
  const entryPoints = entries.map(({ path }) => path);
  const app = await Application.bootstrapWithPlugins({ ...OPTIONS, entryPoints }, [
    new TSConfigReader(),
  ]);
  app.renderer.defineRouter(
    'flat',
    class extends ModuleRouter {
      getIdealBaseName = stemOf;
    },
  );
  app.converter.on(
    Converter.EVENT_RESOLVE_BEGIN,
    (context) => {
      const seen = new Set(
        entries
          .flatMap(({ items }) => items.filter((item) => item.isExported))
          .map(({ symbol }) => symbol),
      );
      for (const [index, module] of context.project.children.entries()) {
        const { name, summary, items } = entries[index];
        module.name = name;
        module.comment = new Comment([{ kind: 'text', text: summary }]);
        for (const { symbol } of items)
          if (!seen.has(symbol) && seen.add(symbol)) addType(context, module, symbol);
      }
    },
    BEFORE_PLUGINS,
  );
  const project = await app.convert();
  app.validate(project);
  if (app.logger.hasWarnings()) throw new Stop('Fix the doc comments that TypeDoc names above.');

  const folder = mkdtempSync(join(tmpdir(), 'quorate-api-'));
  await app.outputs.writeOutput({ name: 'markdown', path: folder }, project);
  const pages = entries
    .map((entry) => `${stemOf(entry)}.md`)
    .map((name) => [`api/${name}`, NOTICE + readFileSync(join(folder, name), 'utf8')]);
  rmSync(folder, { recursive: true });
  return [['api.md', index(entries)], ...pages];
}

/** Adds a type that the API refers to and does not export. `symbol` is of another program. */
function addType(context, module, { name, declarations }) {
  const [program] = context.programs;
  const file = program.getSourceFile(declarations[0].getSourceFile().fileName);
  const checker = program.getTypeChecker();
  const own = checker.resolveName(name, file, ts.SymbolFlags.Type, true);
  context.setActiveProgram(program);
  if (own)
    context.converter.convertSymbol(
      context.withScope(module),
      checker.getExportSymbolOfSymbol(own),
    );
}

function index(entries) {
  const rows = entries.map((entry) => {
    const [summary] = entry.summary.split('\n\n');
    return `| [\`${entry.name}\`](api/${stemOf(entry)}.md) | ${summary.replaceAll('\n', ' ')} |`;
  });
  return `${NOTICE}# API reference

| Entry | What it is for |
| --- | --- |
${rows.join('\n')}

All that these pages list is a promise. The entries under \`@quorate/sdk/internal/\` are not: they serve the
other two packages, and any release may change them. See also [errors](errors.md) and [formats](formats.md).
`;
}
