// Reads what the packages' public entries export, and every type of ours that those refer to.

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

import ts from 'typescript';

import { root, Stop } from '../process.mjs';

const NO_PROMISE = './internal';

/** Gives each entry's `name`, `path`, `summary` and `items`: those it exports, then those they refer to. */
export function readEntries() {
  const entries = ['sdk', ...readdirSync(join(root, 'packages')).filter((name) => name !== 'sdk')]
    .map((name) => join(root, 'packages', name))
    .flatMap(entriesOf);
  const reader = new Reader(entries.map(({ path }) => path));
  return entries.map(({ name, path }) => ({ name, path, ...reader.read(path) }));
}

function entriesOf(folder) {
  const { name, exports } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  return Object.entries(exports)
    .filter(([subpath, target]) => !subpath.startsWith(NO_PROMISE) && target['quorate-source'])
    .map(([subpath, target]) => ({
      name: name + subpath.slice(1),
      path: join(folder, target['quorate-source']),
    }));
}

function unwrap(comment) {
  return comment.replace(/^\/\*\*|\*\/$|^ *(\* ?(?!\/)|\/\/ ?)/gm, '').trim();
}

class Reader {
  #program;
  #checker;
  /** By source file: the statements of its declaration file. */
  #emitted = new Map();

  constructor(paths) {
    const config = ts.getParsedCommandLineOfConfigFile(join(root, 'tsconfig.json'), {}, ts.sys);
    const emit = { noEmit: false, noCheck: true, declaration: true, stripInternal: true };
    this.#program = ts.createProgram(paths, { ...config.options, ...emit });
    this.#checker = this.#program.getTypeChecker();
  }

  read(path) {
    const file = this.#program.getSourceFile(path);
    const exported = this.#checker.getExportsOfModule(this.#checker.getSymbolAtLocation(file));
    const symbols = new Map(exported.map((symbol) => [this.#original(symbol), symbol.name]));
    const items = [];
    for (const [symbol, exportedAs] of symbols) {
      const source = symbol.declarations[0].getSourceFile();
      const nodes = this.#statements(source).filter((node) => nameOf(node) === symbol.name);
      if (nodes.length === 0) throw new Stop(`${symbol.name} is public, but has no declaration.`);
      items.push({ symbol, name: exportedAs ?? symbol.name, isExported: !!exportedAs, nodes });
      for (const used of nodes.flatMap((node) => this.#references(node, source)))
        if (!symbols.has(used)) symbols.set(used, undefined);
    }
    items.sort((a, b) => b.isExported - a.isExported || a.name.localeCompare(b.name, 'en'));
    const [header = ''] = /^(\/\/.*\n)+|^\/\*\*[^]*?\*\//.exec(file.text) ?? [];
    return { summary: unwrap(header).replace('@packageDocumentation', '').trim(), items };
  }

  #original(symbol) {
    if (symbol.flags & ts.SymbolFlags.Alias) return this.#checker.getAliasedSymbol(symbol);
    return this.#checker.getExportSymbolOfSymbol(symbol);
  }

  #statements(source) {
    if (!this.#emitted.has(source)) {
      const keep = (name, text) =>
        this.#emitted.set(source, ts.createSourceFile(name, text, ts.ScriptTarget.Latest, true));
      this.#program.emit(source, keep, undefined, true);
    }
    return this.#emitted.get(source).statements;
  }

  #references(node, source) {
    if (ts.isImportTypeNode(node))
      throw new Stop(`${source.fileName} infers ${node.getText()}. Write that type out.`);
    const name = node.typeName ?? node.exprName ?? node.expression;
    const found = [];
    if (name && ts.isIdentifier(name)) {
      const symbol = this.#checker.resolveName(name.text, source, ts.SymbolFlags.All, true);
      const original = symbol && this.#original(symbol);
      const file = original?.declarations?.[0].getSourceFile();
      if (file && !file.isDeclarationFile) found.push(original);
    }
    node.forEachChild((child) => void found.push(...this.#references(child, source)));
    return found;
  }
}

function nameOf(statement) {
  return (statement.declarationList?.declarations[0] ?? statement).name?.text;
}

/** A declaration as text, without its comments. */
export function print(node) {
  const printer = ts.createPrinter({ removeComments: true, newLine: ts.NewLineKind.LineFeed });
  return printer
    .printNode(ts.EmitHint.Unspecified, node, node.getSourceFile())
    .replace(/^(\s*(\/\*[^]*?\*\/|\/\/.*))*\s*(export )?(declare )?/, '')
    .replace(/^ *#private;\n/m, '')
    .replace(/^ +/gm, (indent) => indent.slice(indent.length / 2));
}
