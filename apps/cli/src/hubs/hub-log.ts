import { pino, type Logger } from 'pino';
import * as z from 'zod';
import { say } from '../output/say.ts';

const lineSchema = z.object({ msg: z.string(), err: z.object({ message: z.string() }).optional() });

/** Says a hub's log as the command's own lines. */
export function hubLog(): Logger {
  return pino(
    {},
    {
      write(line) {
        const { msg, err } = lineSchema.parse(JSON.parse(line));
        say(err ? `${msg}: ${err.message}` : msg);
      },
    },
  );
}
