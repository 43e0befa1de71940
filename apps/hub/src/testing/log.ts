import { pino, type Logger } from 'pino';

/** A logger that adds each record to `lines`, as JSON. */
export const logTo = (lines: string[] = []): Logger => pino({}, { write: (line) => void lines.push(line) });
