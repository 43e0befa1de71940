/** A launcher merges its ranks' output. Only the labels that it adds on request say whose each line is. */
import type { Output } from '../model/run.ts';
import type { OutputLabels } from './output-labels.ts';
import { printableLines } from './text.ts';

export interface OutputLine {
  /** Null for a line with no label. */
  rank: number | null;
  text: string;
}

/** Open MPI's `--tag-output`: `[1,3]<stdout>:`, and from version 5 `[prterun-n1-77@1,3]<stderr>: `. */
const TAG = /\[[^[\],]{1,128},(\d+)\]<std(?:out|err|diag)>: ?/;
/** Hydra's `-prepend-rank` and Slurm's `--label`. */
const NUMBERED = { hydra: /^\[(\d+)\] ?/, slurm: /^ *(\d+): / };

export function outputLines({ text: kept, end }: Output, labels: OutputLabels | null): OutputLine[] {
  const lines = kept === '' ? [] : printableLines(kept).replace(/\n$/, '').split('\n');
  return lines.flatMap((text, index): OutputLine[] => {
    // What is left of a line that was cut may look like another rank's label.
    if (labels === null || (index === 0 && end > kept.length)) return [{ rank: null, text }];
    if (labels === 'open-mpi') return splitAtTags(text);
    const [prefix = '', digits] = NUMBERED[labels].exec(text) ?? [];
    return [{ rank: digits === undefined ? null : Number(digits), text: text.slice(prefix.length) }];
  });
}

/** Open MPI tags each write, so a line that is written in parts has several tags, and can have several ranks. */
function splitAtTags(line: string): OutputLine[] {
  const [untagged = '', ...rest] = line.split(TAG);
  const parts: OutputLine[] = untagged !== '' || rest.length === 0 ? [{ rank: null, text: untagged }] : [];
  for (let index = 0; index < rest.length; index += 2) {
    const [rank, text, last] = [Number(rest[index]), rest[index + 1] ?? '', parts.at(-1)];
    if (last?.rank === rank) last.text += text;
    else parts.push({ rank, text });
  }
  return parts;
}
