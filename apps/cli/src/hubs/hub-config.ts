import { statSync } from 'node:fs';
import { messageOf } from '@rankwatch/core';
import { readHubConfig, type HubConfig } from '@rankwatch/core/config';
import type { Logger } from 'pino';
import { findConfigFiles } from '../runtime/config-files.ts';
import { readConfigFiles } from '../runtime/read-config.ts';

const LOOK_EVERY_MS = 1000;

/** Returns a function that gives the configuration as its files have it now. A mistake is fatal only at the start. */
export function followHubConfig(
  options: { config?: string; stallAfter?: number },
  log: Logger,
): () => HubConfig {
  const files = (): string[] => findConfigFiles(options.config);
  const stamp = (): string =>
    files()
      .map((file) => statSync(file, { throwIfNoEntry: false })?.ctimeMs)
      .join();
  let fileCount = 0;
  function read(): HubConfig {
    const roots = readConfigFiles(files());
    // The defaults would switch on a site that is off, for every partition.
    if (roots.length < fileCount)
      throw new Error('its file is empty, or gone; restart the hub to do without it');
    const config = readHubConfig(roots, options.stallAfter);
    fileCount = roots.length;
    return config;
  }
  let [readStamp, seenStamp, config] = [stamp(), '', read()];

  setInterval(() => {
    try {
      // An editor may have emptied the file and not yet written it, so it must have stood still for one look.
      const isSettled = seenStamp === (seenStamp = stamp());
      if (!isSettled || seenStamp === readStamp) return;
      readStamp = seenStamp;
      config = read();
      log.info('the configuration has been read again');
    } catch (error) {
      log.error(`the configuration stays as it was: ${messageOf(error)}`);
    }
  }, LOOK_EVERY_MS).unref();
  return () => config;
}
