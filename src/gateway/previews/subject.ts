/** An object that can be read in pieces. */
export interface IBytes {
  size: number;
  /** `end` is exclusive, and at most `size`. */
  read(start: number, end: number): Promise<Buffer>;
}

/** What a preview is made from, whichever source the artifact has. */
export interface IPreviewSubject {
  /** A file's path, a variable's name, or an output's name in Pipelines, which has no extension. */
  name: string;
  /** The class of a variable, whose bytes are a pickle. Null for anything else. */
  pythonType: string | null;
  /** Its type in Pipelines, such as `system.HTML`. Null for what a Slipway run made. */
  pipelinesType: string | null;
  /** Null where it is only numbers, as metrics are. */
  bytes: IBytes | null;
  /** The JSON that the runner wrote when it saved a variable, unchecked. Null if there is none. */
  summary: unknown;
  /** A step's metrics, or what a step of Pipelines said about its output. Anyone may have written it. */
  metadata: Record<string, unknown>;
}
