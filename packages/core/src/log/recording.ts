/** A run's log as text: a header line, then one JSON event a line. Every file of a run has this form, and so has the store. */
import * as z from 'zod';
import { parseAs, RankwatchError } from '../model/error.ts';
import type { RunEvent } from '../model/events.ts';
import { limits } from '../model/limits.ts';
import { runMetaSchema } from '../model/run.ts';
import { nameSchema } from '../model/scalars.ts';
import { applyEvent } from '../state/reducer.ts';
import { createRunState, type RunState } from '../state/run-state.ts';
import { createBudget } from './budget.ts';
import { decodeEvent, encodeEvent } from './encoding.ts';
import { readLog, readSources } from './read-log.ts';
import { readVersion1 } from './version-1.ts';

const FORMAT = 'rankwatch-recording';
const VERSION = 2;
/** Events are charged this far ahead of being applied, so that a recording far over its budget is refused before the work. */
const CHARGED_AHEAD = 512;

const signatureSchema = z.object({ format: z.literal(FORMAT), version: z.int() });
const headerSchema = z.object({
  meta: runMetaSchema,
  owner: nameSchema,
  isMirror: z.boolean().default(true),
});

export const CUT_OFF =
  'This recording is cut off, so ranks, their tables and their history may be missing from it.';

/** The lines to append to a recording that holds the log up to `seq`. From 0 they are a whole recording. */
export function writeRecording(run: RunState, seq = 0, isForStorage = true, withSource = false): string {
  const { meta, owner, isMirror } = run;
  const checkpoint: RunEvent = { type: 'checkpoint', seq: isMirror ? run.checkpoint : run.seq };
  const header = seq === 0 ? [{ format: FORMAT, version: VERSION, meta, owner, isMirror }] : [];
  const sources = withSource ? readSources(run, seq) : [];
  return [...header, ...sources, ...readLog(run, seq, isForStorage).map(encodeEvent), checkpoint]
    .map((line) => `${JSON.stringify(line)}\n`)
    .join('');
}

/** For refusing a foreign file from its first bytes. */
export function startsLikeRecording(start: string): boolean {
  return start.includes(`"${FORMAT}"`);
}

/** One that is cut off is read as far as it goes, and says so. `isCutOff`: its container has said that. */
export function readRecording(text: string, isCutOff = false): RunState {
  const lastBreak = text.lastIndexOf('\n');
  const rest = text.slice(lastBreak + 1).trim();
  const endsInLine = rest !== '' && parseJson(rest) === undefined;
  const headerEnd = lastBreak === -1 ? text.length : text.indexOf('\n');
  const header = parseJson(text.slice(0, headerEnd));
  if (lastBreak === -1 && endsInLine && startsLikeRecording(text))
    throw new RankwatchError(
      'malformed',
      'the recording is cut off in its header, so nothing of it can be shown',
    );

  const version = signatureSchema.safeParse(header).data?.version;
  if (version === undefined) throw new RankwatchError('malformed', 'this is not a rankwatch recording');
  if (version > VERSION)
    throw new RankwatchError(
      'malformed',
      `the recording has version ${version}, and this rankwatch reads up to ${VERSION}; upgrade rankwatch`,
    );
  const { meta, owner, isMirror } = parseAs(headerSchema, header, "the recording's header");
  const body = text.slice(headerEnd + 1, endsInLine ? lastBreak : text.length);
  const spend = createBudget(limits.ranksPerRecording, 'the recording');
  const run =
    version < 2 ? readVersion1(meta, owner, linesOf(body), spend) : createRunState(meta, owner, isMirror);
  const charged: RunEvent[] = [];
  for (const event of version < 2 ? [] : readEvents(body)) {
    spend(event);
    if (charged.push(event) >= CHARGED_AHEAD) for (const each of charged.splice(0)) applyEvent(run, each);
  }
  for (const each of charged) applyEvent(run, each);

  if (isCutOff || endsInLine) {
    applyEvent(run, { type: 'warning', warning: { rank: null, text: CUT_OFF } });
    applyEvent(run, { type: 'contact', isLost: run.end === null });
    run.warnings.sort((a, b) => Number(b.text === CUT_OFF) - Number(a.text === CUT_OFF));
  }
  return run;
}

/** Of whole lines after a recording's header. */
export function* readEvents(text: string): Generator<RunEvent> {
  for (const [value, place] of linesOf(text)) {
    const event = decodeEvent(value, place);
    if (event) yield event;
  }
}

/** Each line's value and its name. It makes no list of them, and passes over blank ones at once. */
function* linesOf(text: string): Generator<[unknown, string]> {
  let number = 1;
  for (const [line] of text.matchAll(/\S[^\n]*/g)) {
    const [value, place] = [parseJson(line), `line ${++number} of the recording`];
    if (value === undefined) throw new RankwatchError('malformed', `${place} is not JSON`);
    if (number > limits.inputLines) throw new RankwatchError('malformed', 'the recording has too many lines');
    yield [value, place];
  }
}

function parseJson(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

/** Samples that later ones have replaced are most of what is appended, so a log is begun again once they outweigh it. */
export function isDueForCompaction(wholeLength: number, appendedLength: number): boolean {
  return (
    appendedLength > Math.min(Math.max(2 ** 21, 3 * wholeLength), (limits.recordingBytes - wholeLength) / 2)
  );
}
