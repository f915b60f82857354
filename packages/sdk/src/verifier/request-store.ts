import { abortable, throwIfAborted } from '../runtime/abort.js';
import { expectOptions } from '../runtime/bytes.js';
import { invalid, overLimit, QuorateError } from '../runtime/errors.js';

/** Where a verifier keeps its open requests. A request is used once only if `remove` is atomic. */
export interface RequestStore {
  /** Keeps `request` until `expires`, in milliseconds since 1970. */
  add(key: string, request: string, expires: number): Promise<void>;
  /** Never gives an expired request. */
  get(key: string): Promise<string | undefined>;
  /** True for exactly one caller, and only while the request is unexpired. */
  remove(key: string): Promise<boolean>;
  /** For tickets. True for exactly one caller. It must keep the key until `expires`, or else throw. */
  spend?(key: string, expires: number): Promise<boolean>;
  /** For revocable types. Sets what `get` gives until `expires`, in place of any earlier text. It must not drop that to make room. */
  put?(key: string, text: string, expires: number): Promise<void>;
}

/** Runs `work` on an app's store of open `things`, whose errors may be of any kind. */
export async function usingStore<T>(
  things: string,
  signal: AbortSignal | undefined,
  work: () => Promise<T>,
): Promise<T> {
  throwIfAborted(signal);
  try {
    return await abortable(work(), signal);
  } catch (cause) {
    if (cause instanceof QuorateError) throw cause;
    throw new QuorateError('storage-failed', `The store of open ${things} failed.`, { cause });
  }
}

/** The options of `memoryRequestStore`. */
interface MemoryRequestStoreOptions {
  /** The most open requests: 100,000 unless given. */
  limit?: number | undefined;
  /** The most bytes that their text takes, at two per character: 64 MiB unless given. */
  maxBytes?: number | undefined;
  /** The most spent tickets, after which it takes no more: 1,000,000 unless given. */
  maxTickets?: number | undefined;
}

interface Entry {
  key: string;
  request: string;
  expires: number;
  older: Entry | undefined;
  newer: Entry | undefined;
}

const inMemory = /* @__PURE__ */ new WeakSet<RequestStore>();

/** Whether no other process can see what this store holds. */
export const isInMemory = (store: RequestStore): boolean => inMemory.has(store);

/** Keeps open requests in this process. When it is full, it drops the oldest, but never a spent ticket or a list. */
export function memoryRequestStore(options: MemoryRequestStoreOptions = {}): RequestStore {
  expectOptions(options, 'options', ['limit', 'maxBytes', 'maxTickets']);
  const { limit = 100_000, maxBytes = 2 ** 26, maxTickets = 1_000_000 } = options;
  for (const [name, value] of Object.entries({ limit, maxBytes, maxTickets })) {
    if (!Number.isSafeInteger(value) || value < 1)
      throw invalid(`${name} must be a whole number, at least 1.`);
  }
  const entries = new Map<string, Entry>();
  const kept = new Map<string, Pick<Entry, 'request' | 'expires'>>();
  // A Map knows its order too, but finds its first entry by walking over all deleted ones.
  let oldest: Entry | undefined;
  let newest: Entry | undefined;
  let bytes = 0;

  function drop(entry: Entry | undefined): void {
    if (!entry) return;
    if (entry.older) entry.older.newer = entry.newer;
    else oldest = entry.newer;
    if (entry.newer) entry.newer.older = entry.older;
    else newest = entry.older;
    entries.delete(entry.key);
    bytes -= sizeOf(entry);
  }

  function live(key: string): string | undefined {
    const entry = kept.get(key) ?? entries.get(key);
    return entry && entry.expires > Date.now() ? entry.request : undefined;
  }

  const store: RequestStore = {
    add(key, request, expires) {
      const size = sizeOf({ key, request });
      if (size > maxBytes) {
        const message = `The request takes ${size} bytes, and the store holds ${maxBytes}. Raise maxBytes.`;
        return Promise.reject(overLimit(message));
      }
      drop(entries.get(key));
      const now = Date.now();
      while (oldest && (oldest.expires <= now || entries.size >= limit || bytes + size > maxBytes))
        drop(oldest);
      const entry: Entry = { key, request, expires, older: newest, newer: undefined };
      if (newest) newest.newer = entry;
      else oldest = entry;
      newest = entry;
      entries.set(key, entry);
      bytes += size;
      return Promise.resolve();
    },
    get: (key) => Promise.resolve(live(key)),
    remove(key) {
      const wasLive = live(key) !== undefined;
      drop(entries.get(key));
      kept.delete(key);
      return Promise.resolve(wasLive);
    },
    spend: spentKeys(maxTickets),
    put(key, request, expires) {
      for (const [old, entry] of kept) if (entry.expires <= Date.now()) kept.delete(old);
      kept.set(key, { request, expires });
      return Promise.resolve();
    },
  };
  inMemory.add(store);
  return store;
}

function spentKeys(most: number): RequestStore['spend'] {
  /** By expiry, which all tags of a window share. */
  const windows = new Map<number, Set<string>>();
  let [count, sweptAt] = [0, 0];
  return (key, expires) => {
    const now = Date.now();
    if (Math.abs(now - sweptAt) >= 1000) {
      sweptAt = now;
      for (const [end, { size }] of windows) if (end <= now && windows.delete(end)) count -= size;
    }
    const keys = windows.get(expires) ?? new Set();
    if (keys.has(key)) return Promise.resolve(false);
    if (count >= most) {
      const message = `The store holds ${most} spent tickets, and can forget none. Raise maxTickets, or use PostgreSQL.`;
      return Promise.reject(new QuorateError('storage-failed', message));
    }
    windows.set(expires, keys.add(key));
    count++;
    return Promise.resolve(true);
  };
}

function sizeOf({ key, request }: Pick<Entry, 'key' | 'request'>): number {
  return 2 * (key.length + request.length);
}
