// Imports the entries named in the arguments as React Native would, and prints what each `init` says.

delete globalThis.WebAssembly;

const codes = new Set();
for (const entry of process.argv.slice(2)) {
  const { init } = await import(entry);
  if (init) codes.add(await init().catch(({ code }) => code));
}
console.log(JSON.stringify([...codes]));
