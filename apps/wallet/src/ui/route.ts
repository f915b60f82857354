import { useLayoutEffect, useState } from 'preact/hooks';

/** The address's hash, such as `#/swaps`, kept up to date. */
export function useHash(): string {
  const [hash, setHash] = useState(location.hash);
  useLayoutEffect(() => {
    const update = (): void => setHash(location.hash);
    addEventListener('hashchange', update);
    return () => removeEventListener('hashchange', update);
  }, []);
  return hash;
}

export function go(hash: string): void {
  location.hash = hash;
}
