// The parts of the SDK that need Node.

export { fileStore } from './vault/file.js';
