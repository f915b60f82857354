import type * as node from './addon.js';

/** `#addon` outside Node, where only WebAssembly can serve. */
export const chooseAddon: typeof node.chooseAddon = () => ({ reason: 'This is not Node.' });

export const readInstalled: typeof node.readInstalled = () => undefined;
