// The API reference: an index, and a page for each entry, which TypeDoc makes from the doc comments.

import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { ModuleRouter } from 'typedoc-plugin-markdown';

const NOTICE = '<!-- Written by `npm run api` from the doc comments. Edit those instead. -->\n\n';
export const LAYOUT = {
  groupOrder: ['Functions', 'Classes', 'Variables', '*'],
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

const stemOf = ({ name }) => name.replace('@quorate/', '').replaceAll('/', '-');

/** The text of each page, by its path below docs/. */
export async function reference({ app, project }) {
  const entries = project.children;
  app.renderer.defineRouter(
    'flat',
    class extends ModuleRouter {
      getIdealBaseName = stemOf;
    },
  );
  const folder = mkdtempSync(join(tmpdir(), 'quorate-api-'));
  await app.outputs.writeOutput({ name: 'markdown', path: folder }, project);
  const pages = entries
    .map((entry) => `${stemOf(entry)}.md`)
    .map((name) => [`api/${name}`, NOTICE + readFileSync(join(folder, name), 'utf8')]);
  rmSync(folder, { recursive: true });
  return [['api.md', index(entries)], ...pages];
}

function index(entries) {
  const rows = entries.map((entry) => {
    const [summary] = entry.comment.summary[0].text.split('\n\n');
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
