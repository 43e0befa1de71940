/** A launcher merges its ranks' output. Only the labels that it adds on request say whose each line is. */
import { printableLines } from './text.ts';

export interface OutputLine {
  /** Null for a line with no label. */
  rank: number | null;
  text: string;
}

/** Open MPI's `--tag-output`: `[1,3]<stdout>:`, and from version 5 `[prterun-n1-77@1,3]<stderr>: `. */
const TAG = /\[[^[\],]{1,128},(\d+)\]<std(?:out|err|diag)>: ?/;
/** Hydra's `-prepend-rank` and Slurm's `--label`. A program's own lines can look the same, so most must. */
const NUMBERED = [/^\[(\d+)\] ?/, /^ *(\d+): /];

export function outputLines(output: string, worldSize: number): OutputLine[] {
  const lines = output === '' ? [] : printableLines(output).replace(/\n$/, '').split('\n');
  if (TAG.test(output)) return lines.flatMap(splitAtTags);
  const read = (label: RegExp): OutputLine[] =>
    lines.map((line) => {
      const [prefix = '', digits] = label.exec(line) ?? [];
      return Number(digits) < worldSize
        ? { rank: Number(digits), text: line.slice(prefix.length) }
        : { rank: null, text: line };
    });
  const isMostlyLabelled = (some: OutputLine[]): boolean =>
    2 * some.filter(({ rank }) => rank !== null).length > lines.length;
  return NUMBERED.map(read).find(isMostlyLabelled) ?? lines.map((text) => ({ rank: null, text }));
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
