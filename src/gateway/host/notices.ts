import { EventEmitter } from 'node:events';

/** Why something takes long, for a command to say. Where nobody listens it is dropped. */
export const notices = new EventEmitter<{ notice: [sentence: string] }>();
