import path from 'node:path';
import { isatty } from 'node:tty';
import { USUAL_PORT } from '../hubs/dashboard.ts';
import { startStandingHub, type HubOptions } from '../hubs/standing-hub.ts';
import { print } from '../output/say.ts';
import { untilInterrupted } from '../runtime/signals.ts';

export async function hub(options: HubOptions): Promise<void> {
  const interrupted = untilInterrupted();
  // Its agents know it by its port, so no other will do.
  const standing = await startStandingHub({ ...options, port: options.port ?? USUAL_PORT }, 'hub');
  const { url, token, folder } = standing;
  print(
    `the hub listens at ${url}, with its data in ${folder}`,
    // Off a terminal this is a service's log.
    isatty(1)
      ? `  Dashboard:   ${url}/#token=${token}`
      : `  Sign in with the token in ${path.join(folder, 'token')}`,
    '  Add a host:  rankwatch token create HOST --role agent',
  );
  await interrupted;
  await standing.close();
}
