// Finds the functions of a binary that some of its exports may run.

import binaryen from 'binaryen';

/** Every use needs these. Names with an underscore belong to the glue and to the field kernel. */
const COMMON = /^(probePanic|release|wipeStack)$|_/;

/** For each pattern and each function that is not imported, whether a matching export can reach it. */
export function reachable(binary, patterns) {
  const module = binaryen.readBinary(binary);
  const all = (what, describe) =>
    Array.from({ length: module[`getNum${what}s`]() }, (_, index) =>
      describe(module[`get${what}ByIndex`](index)),
    );
  const functions = all('Function', binaryen.getFunctionInfo).filter(({ body }) => body);
  const calleesOf = (body) =>
    Array.from(binaryen.emitText(body).matchAll(/(?:call|ref\.func) \$([^\s)]+)/g), (it) => it[1]);
  const callees = new Map(functions.map(({ name, body }) => [name, calleesOf(body)]));
  const exported = all('Export', binaryen.getExportInfo).filter(
    ({ kind }) => kind === binaryen.ExternalFunction,
  );
  // An indirect call may go to any function in a table.
  const inTables = all('ElementSegment', binaryen.getElementSegmentInfo).flatMap((it) => it.data);
  module.dispose();
  return patterns.map((pattern) => {
    const roots = exported.filter(({ name }) => pattern.test(name) || COMMON.test(name));
    const reached = new Set([...roots.map(({ value }) => value), ...inTables]);
    for (const name of reached) for (const callee of callees.get(name) ?? []) reached.add(callee);
    return functions.map(({ name }) => reached.has(name));
  });
}
