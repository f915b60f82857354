export { startBrowser } from './browser.js';
export { findChromium, launchChromium } from './chromium.js';
export { startDemo } from './demo.js';
export { vectors } from './vectors.js';
