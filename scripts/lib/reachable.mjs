// Finds the functions of a binary that some of its exports may run.

import binaryen from 'binaryen';

/** For each function that is not imported, whether an export that matches `roots` can reach it. */
export function reachable(binary, roots) {
  const module = binaryen.readBinary(binary);
  const all = (what, describe) =>
    Array.from({ length: module[`getNum${what}s`]() }, (_, index) =>
      describe(module[`get${what}ByIndex`](index)),
    );
  const functions = all('Function', binaryen.getFunctionInfo).filter(({ body }) => body);
  const bodies = new Map(functions.map(({ name, body }) => [name, body]));
  const exported = all('Export', binaryen.getExportInfo).filter(
    ({ kind, name }) => kind === binaryen.ExternalFunction && roots.test(name),
  );
  // An indirect call may go to any function in a table.
  const inTables = all('ElementSegment', binaryen.getElementSegmentInfo).flatMap((it) => it.data);
  const reached = new Set([...exported.map(({ value }) => value), ...inTables]);
  for (const name of reached) {
    const text = bodies.has(name) ? binaryen.emitText(bodies.get(name)) : '';
    for (const [, callee] of text.matchAll(/(?:call|ref\.func) \$([^\s)]+)/g)) reached.add(callee);
  }
  module.dispose();
  return functions.map(({ name }) => reached.has(name));
}
