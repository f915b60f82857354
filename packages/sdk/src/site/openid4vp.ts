// For a site's pages: asks a wallet by OpenID4VP, on this device or by QR code. It loads no WebAssembly.

export { askByOpenid4vp, type Openid4vpAskOptions } from './openid4vp/ask.js';
