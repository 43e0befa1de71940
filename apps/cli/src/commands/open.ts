import { CUT_OFF, leadingStep, markdownReport, reportOf, traceOf } from '@rankwatch/core';
import { openInBrowser } from '../hubs/dashboard.ts';
import { startTemporaryHub } from '../hubs/temporary-hub.ts';
import { localPrincipal } from '../runtime/local-user.ts';
import { print, printJson, say } from '../output/say.ts';
import { readRecordingFile } from '../runtime/recording-file.ts';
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
