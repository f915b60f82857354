// The API reference: an index, and a page for each entry, from the doc comments.

import { Stop } from '../process.mjs';
import { docOf, membersOf, print } from './declarations.mjs';

const NOTICE = '<!-- Written by `npm run api` from the doc comments. Edit those instead. -->';

/** By path below docs/. An item that several entries share is described on the first one's page. */
export function reference(entries) {
  expectDocumented(entries);
  const homes = new Map();
  for (const isExported of [true, false]) {
    for (const entry of entries) {
      for (const item of entry.items)
        if (item.isExported === isExported && !homes.has(item.symbol))
          homes.set(item.symbol, entry);
    }
  }
  const pages = entries.map((entry) => [`api/${fileOf(entry)}`, page(entry, homes)]);
  return new Map([['api.md', index(entries)], ...pages]);
}

function expectDocumented(entries) {
  const lacking = entries.flatMap(({ name: entry, summary, items }) => [
    ...(summary ? [] : [entry]),
    ...items
      .filter(({ isExported }) => isExported)
      .flatMap(({ name, nodes: [node] }) => [
        ...(docOf(node) ? [] : [name]),
        ...membersOf(node)
          .filter((member) => member.name && !docOf(member))
          .map((member) => `${name}.${member.name.text}`),
      ]),
  ]);
  if (lacking.length > 0)
    throw new Stop(
      `These are public, and need a doc comment: ${[...new Set(lacking)].join(', ')}.`,
    );
}

const fileOf = ({ name }) => `${name.replace('@quorate/', '').replaceAll('/', '-')}.md`;
const blocks = (...parts) => `${parts.flat(Infinity).filter(Boolean).join('\n\n')}\n`;
// Not `ts`, which marks the examples that the tests run.
const code = (text) => `\`\`\`typescript\n${text}\n\`\`\``;

function index(entries) {
  const rows = entries.map((entry) => {
    const [summary] = entry.summary.split('\n\n');
    return `| [\`${entry.name}\`](api/${fileOf(entry)}) | ${summary.replaceAll('\n', ' ')} |`;
  });
  return blocks(
    NOTICE,
    '# API reference',
    ['| Entry | What it is for |', '| --- | --- |', ...rows].join('\n'),
    'All that these pages list is a promise. `@quorate/sdk/internal` is not: it serves the other two\npackages, and any release may change it. See also [errors](errors.md) and [formats](formats.md).',
  );
}

function page(entry, homes) {
  const link = ({ name, symbol }) => {
    const home = homes.get(symbol);
    return `[\`${name}\`](${home === entry ? '' : fileOf(home)}#${name.toLowerCase()})`;
  };
  const own = entry.items.filter(({ symbol }) => homes.get(symbol) === entry);
  const section = (title, items) => items.length > 0 && [`## ${title}`, items.map(describe)];
  const exported = entry.items.filter(({ isExported }) => isExported);
  const isValue = ({ symbol }) => symbol.valueDeclaration !== undefined;
  return blocks(
    NOTICE,
    `# \`${entry.name}\``,
    entry.summary,
    `Exports ${exported.map(link).join(', ')}.`,
    section(
      'Functions and classes',
      own.filter((item) => item.isExported && isValue(item)),
    ),
    section(
      'Types',
      own.filter((item) => item.isExported && !isValue(item)),
    ),
    section(
      'Types that these refer to',
      own.filter((item) => !item.isExported),
    ),
  );
}

function describe({ name, nodes }) {
  const members = membersOf(nodes[0]);
  return [
    `### \`${name}\``,
    members.length === 0 && code(nodes.map((node) => print(node, { comments: true })).join('\n')),
    prose(nodes[0]),
    members.map((member) => [
      `#### \`${member.name ? `${name}.${member.name.text}` : `new ${name}`}\``,
      code(print(member, { comments: true })),
      prose(member),
    ]),
  ];
}

function prose(node) {
  return docOf(node)
    .replace(/^@throws/gm, '\n**Throws**')
    .replace(/^@param (\w+)/gm, '\n`$1`:')
    .replace(/\n{3,}/g, '\n\n');
}
