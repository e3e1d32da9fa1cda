import { EventEmitter } from 'node:events';
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import type { SignIn } from '../../../contract/connection';
import { sha256, writeAtomically } from '../../io/files';
import type { IContext } from '../contexts';
import { type Audience, Login } from './login';
import type { IGrant, ISource } from './source';

/** By login. Null for one that needs the user. */
type Handover = Record<string, IGrant | null>;

/** All of this process's logins, so that every client of one user entry shares one. */
class Logins extends EventEmitter<{ change: [] }> {
  private audience: Audience = 'nobody';
  private home: string | null = null;
  private handed: Handover = {};
  private readonly all = new Map<string, Login>();
  private readonly turns = new Map<string, Promise<unknown>>();

  attend(audience: Audience, home: string): void {
    [this.audience, this.home] = [audience, home];
  }

  of(context: IContext, source: ISource): Login {
    const entry = entryOf(context);
    const key = sha256(entry + source.identity);
    const known = this.all.get(key);
    const login =
      known ??
      new Login(source, {
        audience: () => this.audience,
        changed: () => this.emit('change'),
        inTurn: work => this.inTurn(entry, work),
        signedInAt: () => this.signedInAt(entry)
      });
    this.all.set(key, login);
    this.release(context.name, login);
    login.use(source, context.name);
    if (!known && key in this.handed) {
      login.grant = this.handed[key];
      if (!login.grant) {
        login.signOut(`Nobody is signed in to context "${context.name}"`);
      }
    }
    return login;
  }

  /** The context no longer uses any login but this. */
  release(context: string, kept?: Login): void {
    for (const login of this.for(context).filter(other => other !== kept)) {
      login.contexts.delete(context);
      if (!login.contexts.size) {
        void login.cancel();
      }
      this.emit('change');
    }
  }

  for(context: string): Login[] {
    return [...this.all.values()].filter(login => login.contexts.has(context));
  }

  describe(): SignIn[] {
    return [...this.all.values()].flatMap(login => (login.contexts.size && login.describe()) || []);
  }

  /** Lets other processes that have given up try again. It holds only the time. */
  async noteSignIn(context: IContext): Promise<void> {
    const file = this.noteOf(entryOf(context));
    await (file && writeAtomically(file, String(Date.now())).catch(() => undefined));
  }

  /** For a process that this one starts, where nobody would see a prompt. Empty if there is none. */
  handOver(): string {
    const known = [...this.all].filter(([, login]) => login.grant ?? login.needsUser);
    const all = {
      ...this.handed,
      ...Object.fromEntries(known.map(([key, { grant }]) => [key, grant]))
    };
    return Object.keys(all).length ? JSON.stringify(all) : '';
  }

  takeOver(handover: string): void {
    this.handed = JSON.parse(handover || '{}');
  }

  private inTurn<T>(entry: string, work: () => Promise<T>): Promise<T> {
    const result = (this.turns.get(entry) ?? Promise.resolve()).then(work, work);
    this.turns.set(entry, result);
    return result;
  }

  private async signedInAt(entry: string): Promise<number> {
    const file = this.noteOf(entry);
    return Number(file && (await readFile(file, 'utf8').catch(() => 0))) || 0;
  }

  private noteOf(entry: string): string | null {
    return this.home && path.join(this.home, 'signed-in', sha256(entry).slice(0, 16));
  }
}

function entryOf({ userEntry }: IContext): string {
  return JSON.stringify(userEntry ?? null);
}

export const logins = new Logins();
