import { isatty } from 'node:tty';
import { destination, pino, stdTimeFunctions, type Logger } from 'pino';
import * as z from 'zod';
import { say } from '../output/say.ts';

const lineSchema = z.object({ msg: z.string(), err: z.object({ message: z.string() }).optional() });

/** A service logs lines of JSON to stderr. On a terminal, and in a command that only passes, they are said as sentences. */
export function createLogger(isService = false): Logger {
  const options = {
    timestamp: stdTimeFunctions.isoTime,
    formatters: { level: (level: string) => ({ level }) },
  };
  if (isService && !isatty(2)) return pino(options, destination({ fd: 2, sync: true }));
  return pino(options, {
    write(line) {
      const { msg, err } = lineSchema.parse(JSON.parse(line));
      say(err ? `${msg}: ${err.message}` : msg);
    },
  });
}
