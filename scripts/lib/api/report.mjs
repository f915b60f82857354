// The public API without its comments, so that a diff of it shows exactly what users would notice.

import { print } from './declarations.mjs';

const HEADER = `The public API of the packages and their commands, written by \`npm run api\`.
Every line is a promise: changing or removing one can break a user.`;

export function report(entries, programs) {
  const homes = new Map();
  const sections = entries.map(({ name: entry, items }) => {
    const lines = items.flatMap(({ symbol, name, isExported, nodes }) => {
      const home = homes.get(symbol);
      if (home) return isExported ? `export ${name}, as in ${home}` : [];
      homes.set(symbol, entry);
      return nodes.map((node) => (isExported ? 'export ' : '') + splitUnion(print(node)));
    });
    return [`== ${entry}`, ...lines].join('\n');
  });
  const commands = programs.map((program) =>
    [`== ${program.name()}`, ...usage(program)].join('\n'),
  );
  return `${[HEADER, ...sections, ...commands].join('\n\n')}\n`;
}

/** One line for each member of a long union of strings, so that a diff shows which has changed. */
function splitUnion(text) {
  return /^type \w+ = '.{90,}';$/.test(text) ? text.replace(/ (?:\| )?'(?=\w)/g, "\n  | '") : text;
}

function usage(command, parents = []) {
  const words = [...parents, command.name()];
  const operands = command.registeredArguments.map((operand) => {
    const name = operand.name() + (operand.variadic ? '...' : '');
    return operand.required ? `<${name}>` : `[${name}]`;
  });
  const flags = command.options.map(({ flags, defaultValue, envVar }) => {
    const fallback = defaultValue === undefined ? '' : ` = ${JSON.stringify(defaultValue)}`;
    return `  ${flags}${fallback}${envVar ? `, or $${envVar}` : ''}`;
  });
  return [
    [...words, ...operands].join(' '),
    ...flags,
    ...command.commands.flatMap((inner) => usage(inner, words)),
  ];
}
