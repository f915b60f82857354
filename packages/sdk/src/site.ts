// For a site's pages: asks the visitor's wallet. It loads no WebAssembly.

export { askWallet, type AskOptions } from './site/ask.js';
