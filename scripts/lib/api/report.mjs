// The public API without its comments, so that a diff of it shows exactly what users would notice.

import { ReflectionKind } from 'typedoc';

const HEADER = `The public API of the packages and their commands, written by \`npm run api\`.
Every line is a promise: changing or removing one can break a user.`;

export function report(project, programs) {
  const sections = project.children.map(({ name, children }) =>
    [`== ${name}`, ...children.flatMap((child) => linesOf(child, '')).sort()].join('\n'),
  );
  const commands = programs.map((program) =>
    [`== ${program.name()}`, ...usage(program)].join('\n'),
  );
  return `${[HEADER, ...sections, ...commands].join('\n\n')}\n`;
}

/** A line for a declaration, each of its members, and each part of a union, for a clear diff. */
function linesOf(item, owner) {
  const { flags, signatures, getSignature, extendedTypes, children = [] } = item;
  const { type } = getSignature ?? item;
  const name = `${owner}${item.name}${flags.isOptional ? '?' : ''}${generics(item)}`;
  if (flags.isInherited || flags.isPrivate) return [];
  if (item.isReference()) return `${name}, as in ${item.getTargetReflection().parent.name}`;
  if (signatures) return signatures.map((each) => `${name}${signatureOf(each)}`);
  if (!owner && type?.type === 'union') return type.types.map((each) => `${name} | ${each}`);
  if (type) return `${name}: ${flags.isReadonly || getSignature ? '(readonly) ' : ''}${type}`;
  const parents = extendedTypes ? ` extends ${extendedTypes.join(', ')}` : '';
  const members = children.flatMap((it) =>
    linesOf(it, item.name + (it.flags.isStatic ? '.' : '#')),
  );
  return [`${name} (${ReflectionKind[item.kind]})${parents}`, ...members];
}

function signatureOf(signature) {
  const parameters = (signature.parameters ?? []).map(
    ({ name, flags, defaultValue, type }) =>
      `${name}${flags.isOptional || defaultValue ? '?' : ''}: ${type}`,
  );
  return `${generics(signature)}(${parameters.join(', ')}): ${signature.type}`;
}

function generics({ typeParameters }) {
  const each = typeParameters?.map((it) => [
    it.name,
    it.type && `extends ${it.type}`,
    it.default && `= ${it.default}`,
  ]);
  return each ? `<${each.map((words) => words.filter(Boolean).join(' ')).join(', ')}>` : '';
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
