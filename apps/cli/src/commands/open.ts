import { readFileSync, statSync } from 'node:fs';
import { limits, messageOf, RankwatchError, type RunState } from '@rankwatch/core';
import { createHub, unpackRecording } from '@rankwatch/hub';
import { openInBrowser, serveDashboard } from '../hubs/dashboard.ts';
import { localPrincipal } from '../hubs/local-user.ts';
import { print, say } from '../output/say.ts';
import { untilInterrupted } from '../signals.ts';

export async function open(file: string, options: { port?: number; open: boolean }): Promise<void> {
  const interrupted = untilInterrupted();
  const run = readRecordingFile(file);
  const hub = createHub({ dataFolder: null, log: say });
  try {
    hub.runs.adopt(run);
    const server = await serveDashboard(hub, options.port ?? 0);
    const link = `${server.url}/runs/${run.meta.id}#token=${hub.store.tokens.create(localPrincipal('viewer'))}`;
    print(link);
    if (options.open) openInBrowser(link);
    await interrupted;
    await server.close();
  } finally {
    hub.close();
  }
}

function readRecordingFile(file: string): RunState {
  try {
    const found = statSync(file);
    if (!found.isFile()) throw new Error('it is not a file');
    if (found.size > limits.recordingBytes)
      throw new Error(`it is larger than ${limits.recordingBytes / 2 ** 20} MiB`);
    return unpackRecording(readFileSync(file));
  } catch (error) {
    throw new RankwatchError('usage', `cannot open ${file}: ${messageOf(error)}`, error);
  }
}
