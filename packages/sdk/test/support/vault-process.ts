// A process that shares a wallet file. It opens the file, says `ready`, and on a message appends
// `count` items, reporting each once it is stored.

import { once } from 'node:events';

import { fileStore } from '../../src/node.js';
import { Vault } from '../../src/vault/vault.js';

const [path, passphrase] = process.argv.slice(2);
const vault = await Vault.open({ passphrase, store: fileStore(path), create: () => [] });
process.send('ready');
const [{ name, count, padding = 0 }] = await once(process, 'message');
try {
  for (let index = 0; index < count; index++) {
    await vault.update((list) => [...list, `${name}${index}${' '.repeat(padding)}`]);
    process.send({ stored: `${name}${index}` });
  }
} catch ({ code, message }) {
  process.send({ code, message });
}
process.disconnect();
