export interface Address {
  host: string;
  port: number;
}

export function parseAddress(given: string): Address | undefined {
  const [, ipv6, name, port] = /^(?:\[([\da-f:.]+)\]|([\w.-]+)):(\d{1,5})$/i.exec(given) ?? [];
  const host = ipv6 ?? name;
  return host && Number(port) <= 65_535 ? { host, port: Number(port) } : undefined;
}

export function formatAddress({ host, port }: Address): string {
  return `${host.includes(':') ? `[${host}]` : host}:${port}`;
}
