/** A run as text: a header line, then one JSON event a line. The store keeps runs in this form too. */
import { z } from 'zod';
import { parseAs, RankwatchError } from '../model/error.ts';
import { runEventSchema, runMetaSchema } from '../model/run.ts';
import { nameSchema } from '../model/scalars.ts';
import { keyframe } from '../state/keyframe.ts';
import { applyEvent } from '../state/reducer.ts';
import { createRunState, type RunState } from '../state/run-state.ts';

const FORMAT = 'rankwatch-recording';
const VERSION = 1;

const signatureSchema = z.object({ format: z.literal(FORMAT), version: z.int() });
const headerSchema = z.object({ meta: runMetaSchema, owner: nameSchema });

export function writeRecording(run: RunState): string {
  const header = { format: FORMAT, version: VERSION, meta: run.meta, owner: run.owner };
  return [header, ...keyframe(run)].map((line) => `${JSON.stringify(line)}\n`).join('');
}

/** Nobody reports on a recorded run, so its hosts are silent until an agent says otherwise. */
export function readRecording(text: string): RunState {
  const [first = '', ...lines] = text.trimEnd().split('\n');
  const header = parseJson(first);
  const signature = signatureSchema.safeParse(header);
  if (!signature.success) throw new RankwatchError('malformed', 'this is not a rankwatch recording');
  if (signature.data.version > VERSION) {
    const versions = `version ${signature.data.version}, and this rankwatch reads up to ${VERSION}`;
    throw new RankwatchError('malformed', `the recording has ${versions}; upgrade rankwatch`);
  }

  const { meta, owner } = parseAs(headerSchema, header, "the recording's header");
  const run = createRunState(meta, owner);
  lines.forEach((line, index) => {
    applyEvent(run, parseAs(runEventSchema, parseJson(line), `line ${index + 2} of the recording`));
  });
  for (const { name } of run.hosts) applyEvent(run, { type: 'host-silent', host: name });
  return run;
}

function parseJson(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}
