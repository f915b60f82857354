// Apart from the mesh, so that the public declarations do not need the types of `ws`.

export interface Member {
  url: string;
  /** The addresses of its further replicas. */
  replicas?: readonly string[] | undefined;
  identity: Uint8Array;
}
