declare module '*.css';

declare module '*?worker&url' {
  const url: string;
  export default url;
}

interface ScriptUrlPolicy {
  /** A browser gives a TrustedScriptURL, which TypeScript's `Worker` does not know of. */
  createScriptURL(url: string): string;
}

interface Window {
  trustedTypes?: { createPolicy(name: string, rules: ScriptUrlPolicy): ScriptUrlPolicy };
}
