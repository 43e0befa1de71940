/** A run as text: a header line, then one JSON event a line. The store keeps runs in this form too. */
import * as z from 'zod';
import { parseAs, RankwatchError } from '../model/error.ts';
import { limits } from '../model/limits.ts';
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

export const CUT_OFF =
  'This recording is cut off, so ranks, their tables and their history may be missing from it.';

/** For refusing a foreign file from its first bytes. */
export function startsLikeRecording(start: string): boolean {
  return start.includes(`"${FORMAT}"`);
}

/**
 * Nobody reports on a recorded run, so its hosts are silent until an agent says otherwise. One that is cut off is read as
 * far as it goes, which is why the findings come first. `isCutOff`: its container has said so.
 */
export function readRecording(text: string, isCutOff = false): RunState {
  const [first = '', ...lines] = text
    .replace(/^\uFEFF/, '')
    .trimEnd()
    .split('\n');
  const header = parseJson(first);
  const endsInLine = !text.endsWith('\n') && parseJson(lines.at(-1) ?? first) === undefined;
  if (endsInLine && lines.pop() === undefined && startsLikeRecording(first))
    throw new RankwatchError(
      'malformed',
      'the recording is cut off in its header, so nothing of it can be shown',
    );
  const signature = signatureSchema.safeParse(header);
  if (!signature.success) throw new RankwatchError('malformed', 'this is not a rankwatch recording');
  if (signature.data.version > VERSION) {
    const versions = `version ${signature.data.version}, and this rankwatch reads up to ${VERSION}`;
    throw new RankwatchError('malformed', `the recording has ${versions}; upgrade rankwatch`);
  }

  const { meta, owner } = parseAs(headerSchema, header, "the recording's header");
  const run = createRunState(meta, owner);
  let steps = 0;
  lines.forEach((line, index) => {
    const [value, place] = [parseJson(line), `line ${index + 2} of the recording`];
    if (value === undefined) throw new RankwatchError('malformed', `${place} is not JSON`);
    const event = parseAs(runEventSchema, value, place);
    // A few bytes of a step can name a million ranks, so their number is bounded too.
    if (event.type === 'step' && ++steps > limits.historySteps)
      throw new RankwatchError(
        'malformed',
        `the recording has more than ${limits.historySteps} steps of history`,
      );
    applyEvent(run, event);
  });
  if (isCutOff || endsInLine) run.warnings.unshift({ rank: null, text: CUT_OFF });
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
