// Imports the entries named in the arguments, and prints any work that this did.

const work = [];
const watched = [
  [WebAssembly, ['compile', 'instantiate', 'validate']],
  [process, ['dlopen']],
  [process.getBuiltinModule('node:zlib'), ['inflateSync', 'crc32']],
  [globalThis, ['fetch', 'setTimeout', 'setInterval']],
];
for (const [owner, names] of watched) {
  for (const name of names) {
    const original = owner[name];
    owner[name] = (...args) => (work.push(name), original.apply(owner, args));
  }
}

const globals = new Set(Object.getOwnPropertyNames(globalThis));
for (const entry of process.argv.slice(2)) await import(entry);
await new Promise(setImmediate);
const atImport = [
  ...work.splice(0),
  ...Object.getOwnPropertyNames(globalThis).filter((name) => !globals.has(name)),
];

await (await import('@quorate/sdk')).init();
console.log(JSON.stringify({ atImport, seesInit: work.length > 0 }));
