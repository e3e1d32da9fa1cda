/** What authenticates requests until it expires or is rejected. */
export interface IGrant {
  token?: string;
  cert?: string;
  key?: string;
  expires: number | null;
}

export interface IAsking {
  signal: AbortSignal;
  /** Pass on what the user must read, such as a link and a code. */
  show(text: string): void;
  /** Somebody follows this process on a terminal, or reads what it prints. */
  isCommand: boolean;
  /** The user has asked to sign in. */
  isExplicit: boolean;
  /** The token that the cluster rejected last. */
  rejected?: string;
}

/** Where the grants of one user entry of a kubeconfig come from. */
export interface ISource {
  /** Equal for entries that may share a grant. It may hold secrets. */
  identity: string;
  /** For people, within a sentence. */
  name: string;
  /** The tokens in the kubeconfig, where other programs may renew them. */
  written?: { token?: string; refresh?: string };
  /** Never to be shown. */
  secrets: string[];
  obtain(asking: IAsking): Promise<IGrant>;
}

export class SourceError extends Error {
  constructor(
    /** Follows the source's name in a sentence. */
    cause: string,
    readonly more: {
      fix?: string;
      /** What it said, which may yet hold a token. */
      said?: string;
      /** `outage` passes by itself; `lasting` does not, so it is not tried again unasked. */
      kind?: 'outage' | 'lasting';
    } = {}
  ) {
    super(cause);
  }
}
