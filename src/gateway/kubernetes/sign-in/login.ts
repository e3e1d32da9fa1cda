import type { SignIn } from '../../../contract/connection';
import { messageOf, NotSignedIn, SlipwayError } from '../../../contract/errors';
import { redact } from './redact';
import { type IGrant, type ISource, SourceError } from './source';
import { Transcript } from './transcript';

/** Who sees a prompt: the user of a command, JupyterLab's tabs, or nobody, as in a conductor. */
export type Audience = 'command' | 'server' | 'nobody';

const SIGN_IN_AGAIN = 'sign in again, in the Slipway panel or with "jupyter slipway sign-in"';

const LONGEST_MS: Record<Audience, number> = {
  command: 15 * 60_000,
  server: 15 * 60_000,
  nobody: 60_000
};
/** A server's requests wait this long for a plugin, and less once it has shown a prompt. */
const PATIENCE_MS = 3000;
const PROMPTED_PATIENCE_MS = 500;
/** A failure this quick, with no link shown, asked nothing of the user, and so may be repeated. */
const QUICK_MS = 5000;
const FIRST_REST_MS = 60_000;
const LONGEST_REST_MS = 30 * 60_000;
const OUTAGE_REST_MS = 5000;
/** A grant that comes expired, as with a wrong clock, is left to the cluster to judge this long. */
const SHORTEST_USE_MS = 10_000;
const MOST_SHOWN = 2000;

/** The user has yet to finish signing in. */
export class SignInPending extends NotSignedIn {
  constructor(
    context: string,
    readonly done: Promise<unknown>
  ) {
    super(
      `Context "${context}" is waiting for you to sign in; follow the prompt in the Slipway panel.`
    );
  }
}

export interface ISurroundings {
  audience(): Audience;
  changed(): void;
  /** Runs the work when no other source of the same user entry is running. */
  inTurn<T>(work: () => Promise<T>): Promise<T>;
  /** When the user last signed in to this entry in any process. */
  signedInAt(): Promise<number>;
}

interface ITry {
  done: Promise<IGrant>;
  /** Resolves once the try is worth showing. */
  slow: Promise<null>;
  isSlow: boolean;
  transcript: Transcript;
  stopper: AbortController;
}

/** The grant of one source. It runs once at a time, and after a failure not unasked. */
export class Login {
  grant: IGrant | null = null;
  /** The contexts that use it, with the latest last. */
  readonly contexts = new Set<string>();
  private running: ITry | null = null;
  private refusal: { error: SlipwayError; time: number; restMs: number } | null = null;
  private rejected: string | undefined;
  private rejections = 0;
  private failures = 0;

  constructor(
    private source: ISource,
    private readonly around: ISurroundings
  ) {}

  /** Only the user can help it on. */
  get isSignedOut(): boolean {
    return this.refusal?.restMs === Infinity;
  }

  get needsUser(): boolean {
    return this.isSignedOut || Boolean(this.running?.isSlow);
  }

  /** The kubeconfig has been read anew. */
  use(source: ISource, context: string): void {
    const { written } = source;
    const isNews = JSON.stringify(written) !== JSON.stringify(this.source.written);
    if (isNews && written?.token !== this.grant?.token && written?.token !== this.rejected) {
      this.grant = this.refusal = null;
    } else if (isNews && !this.rejections) {
      this.refusal = null;
    }
    this.source = source;
    this.contexts.delete(context);
    this.contexts.add(context);
  }

  async get(): Promise<IGrant> {
    const { refusal } = this;
    if (refusal && Date.now() - refusal.time < refusal.restMs) {
      // What nobody watches must not open a login because one was opened elsewhere.
      if (this.around.audience() === 'nobody' || (await this.around.signedInAt()) < refusal.time) {
        throw refusal.error;
      }
      this.rejections = 0;
    }
    if (this.isValid()) {
      return this.grant!;
    }
    const { done, slow } = this.running ?? this.begin(false);
    const grant = await (this.around.audience() === 'server' ? Promise.race([done, slow]) : done);
    if (!grant) {
      throw new SignInPending(this.context, done);
    }
    return grant;
  }

  /** For as long as it takes. Without `anew`, a grant that is still valid will do: then it gives false. */
  async signIn(anew: boolean): Promise<boolean> {
    if (!anew && this.isValid()) {
      return false;
    }
    this.rejections = this.failures = 0;
    await (this.running ?? this.begin(true)).done;
    return true;
  }

  async cancel(): Promise<void> {
    const { running } = this;
    running?.stopper.abort(new SourceError('was cancelled', { kind: 'lasting' }));
    await running?.done.catch(() => undefined);
  }

  /** The cluster has answered this grant with 401. */
  reject(grant = this.grant): void {
    if (!grant || grant !== this.grant) {
      return;
    }
    [this.grant, this.rejected] = [null, grant.token];
    this.rejections += 1;
    if (this.rejections > 1) {
      this.signOut(`The cluster does not accept the credentials of context "${this.context}"`);
    }
  }

  accept(grant: IGrant): void {
    this.rejections = grant === this.grant ? 0 : this.rejections;
  }

  signOut(cause: string): void {
    this.refuse(new NotSignedIn(`${cause}; ${SIGN_IN_AGAIN}.`), Infinity);
  }

  describe(): SignIn | null {
    const { running, refusal, context } = this;
    if (running) {
      const text = running.transcript.text.slice(-MOST_SHOWN).trim();
      return running.isSlow ? { context, state: 'waiting', text } : null;
    }
    return refusal?.error.code === 'forbidden'
      ? { context, state: 'needed', text: refusal.error.message }
      : null;
  }

  private get context(): string {
    return [...this.contexts].at(-1) ?? '';
  }

  private isValid(): boolean {
    return this.grant !== null && (this.grant.expires ?? Infinity) > Date.now();
  }

  private secrets(): string[] {
    return [...this.source.secrets, this.grant?.token ?? '', this.rejected ?? ''];
  }

  private begin(isExplicit: boolean): ITry {
    const audience = this.around.audience();
    const stopper = new AbortController();
    const timers: NodeJS.Timeout[] = [];
    let onSlow = () => {};
    const slow = new Promise<null>(resolve => {
      onSlow = () => {
        attempt.isSlow = true;
        this.around.changed();
        resolve(null);
      };
    });
    const transcript = new Transcript(
      () => this.secrets(),
      more => {
        if (audience === 'command') {
          process.stderr.write(more);
        }
        timers.push(setTimeout(onSlow, attempt.isSlow ? 0 : PROMPTED_PATIENCE_MS));
      }
    );
    const late = new SourceError('was not answered in time', { kind: 'lasting' });
    timers.push(setTimeout(onSlow, PATIENCE_MS));
    timers.push(setTimeout(() => stopper.abort(late), LONGEST_MS[audience]));
    const began = Date.now();
    const obtain = async () => {
      stopper.signal.throwIfAborted();
      return this.source.obtain({
        signal: stopper.signal,
        show: text => transcript.add(text),
        isCommand: audience === 'command',
        isExplicit,
        rejected: this.rejected
      });
    };
    const end = () => {
      transcript.flush();
      timers.forEach(clearTimeout);
      this.running = null;
    };
    const done = this.around.inTurn(obtain).then(
      grant => {
        const isExpired = (grant.expires ?? Infinity) <= Date.now();
        this.grant = isExpired ? { ...grant, expires: Date.now() + SHORTEST_USE_MS } : grant;
        this.failures = 0;
        end();
        this.around.changed();
        return this.grant;
      },
      (error: unknown) => {
        end();
        const wasQuiet = Date.now() - began < QUICK_MS && !/https?:\/\//.test(transcript.text);
        throw this.fail(stopper.signal.aborted ? stopper.signal.reason : error, wasQuiet);
      }
    );
    done.catch(() => undefined); // Those who asked may have stopped waiting.
    const attempt: ITry = { done, slow, isSlow: false, transcript, stopper };
    this.refusal = null;
    return (this.running = attempt);
  }

  private fail(thrown: unknown, wasQuiet: boolean): SlipwayError {
    const { message, more } =
      thrown instanceof SourceError
        ? thrown
        : new SourceError('failed', { said: messageOf(thrown) });
    const lines = redact(more.said ?? '', this.secrets()).split(/[\r\n]+/);
    const said = lines.findLast(line => line.trim())?.trim();
    const cause = said ? `${message} (${said.slice(0, 300)})` : message;
    const error = new SlipwayError(
      more.kind === 'outage' ? 'unreachable' : 'forbidden',
      `The ${this.source.name} of context "${this.context}" ${cause}; ${more.fix ?? SIGN_IN_AGAIN}.`
    );
    if (this.isValid()) {
      // It was asked for early, so the user is still signed in.
      this.around.changed();
      return error;
    }
    const restMs = Math.min(FIRST_REST_MS * 2 ** this.failures++, LONGEST_REST_MS);
    const mayRepeat = wasQuiet && more.kind !== 'lasting';
    this.refuse(error, more.kind === 'outage' ? OUTAGE_REST_MS : mayRepeat ? restMs : Infinity);
    return error;
  }

  private refuse(error: SlipwayError, restMs: number): void {
    this.grant = null;
    this.refusal = { error, time: Date.now(), restMs };
    this.around.changed();
  }
}
