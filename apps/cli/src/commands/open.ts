import { closeSync, openSync, readFileSync, readSync, statSync } from 'node:fs';
import {
  CUT_OFF,
  leadingStep,
  limits,
  markdownReport,
  messageOf,
  reportOf,
  RankwatchError,
  traceOf,
  type RunState,
} from '@rankwatch/core';
import { RECORDING_START_BYTES, requireRecordingStart, unpackRecording } from '@rankwatch/hub';
import { openInBrowser } from '../hubs/dashboard.ts';
import { startTemporaryHub } from '../hubs/temporary-hub.ts';
import { localPrincipal } from '../runtime/local-user.ts';
import { print, printJson, say } from '../output/say.ts';
import { untilInterrupted } from '../runtime/signals.ts';

export interface OpenOptions {
  port?: number;
  open: boolean;
  json?: boolean;
  markdown?: boolean;
  trace?: boolean;
}

export async function open(file: string, options: OpenOptions): Promise<void> {
  const run = readRecordingFile(file);
  if (run.warnings[0]?.text === CUT_OFF) say(`warning: ${CUT_OFF}`);
  if (options.json) return printJson(reportOf(run));
  if (options.markdown) return void process.stdout.write(markdownReport(run));
  if (options.trace) return void process.stdout.write(traceOf(leadingStep(run)));
  const interrupted = untilInterrupted();
  const { hub, server, close } = await startTemporaryHub(options.port);
  try {
    hub.runs.show(run);
    const link = `${server.url}/runs/${run.meta.id}#token=${await hub.store.tokens.create(localPrincipal('viewer'))}`;
    print(link);
    if (options.open) openInBrowser(link);
    await interrupted;
  } finally {
    await close();
  }
}

function readRecordingFile(file: string): RunState {
  try {
    const found = statSync(file);
    if (!found.isFile()) throw new Error('it is not a file');
    if (found.size > limits.recordingBytes)
      throw new Error(`it is larger than ${limits.recordingBytes / 2 ** 20} MiB`);
    requireRecordingStart(readStart(file));
    return unpackRecording(readFileSync(file));
  } catch (error) {
    throw new RankwatchError('usage', `cannot open ${file}: ${messageOf(error)}`, error);
  }
}

function readStart(file: string): Buffer {
  const start = Buffer.alloc(RECORDING_START_BYTES);
  const fd = openSync(file, 'r');
  try {
    return start.subarray(0, readSync(fd, start));
  } finally {
    closeSync(fd);
  }
}
