export { findChromium, launchChromium } from './chromium.js';
export { vectors } from './vectors.js';
