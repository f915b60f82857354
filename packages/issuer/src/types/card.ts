import { signingKey } from '@quorate/sdk/internal/protocol';

export { signingKey };

/** What the other issuers and the wallets must know of a node. */
export interface IssuerCard {
  url: string;
  /** The addresses of its further replicas. */
  replicas?: string[];
  /** Its public keys, in hex. */
  identity: string;
}

/** A card as the mesh takes it. */
export type Member = Omit<IssuerCard, 'identity'> & { identity: Uint8Array };

/** The number of the card's operator among `issuers`, or 0. */
export function numberAmong(
  issuers: readonly IssuerCard[],
  { identity }: Pick<IssuerCard, 'identity'>,
): number {
  return 1 + issuers.findIndex((each) => signingKey(each.identity) === signingKey(identity));
}

export function toCard(
  addresses: { url: string; replicas?: readonly string[] | undefined },
  identity: string,
): IssuerCard {
  const { url, replicas = [] } = addresses;
  return { url, ...(replicas.length > 0 && { replicas: [...replicas] }), identity };
}
