/** A launcher merges its ranks' output. Only the labels that it adds on request say whose each line is. */
import { printableLines } from './text.ts';

export interface OutputLine {
  /** Null for a line with no label. */
  rank: number | null;
  text: string;
}

/** Open MPI's `--tag-output`: `[1,3]<stdout>:`, and from version 5 `[prterun-n1-77@1,3]<stderr>: `. */
const TAGGED = /^\[[^\],]+,(\d+)\]<std(?:out|err|diag)>: ?/;
/** Hydra's `-prepend-rank` and Slurm's `--label`. A program's own lines can look the same, so most must. */
const NUMBERED = [/^\[(\d+)\] ?/, /^ *(\d+): /];

export function outputLines(output: string, worldSize: number): OutputLine[] {
  const lines = output === '' ? [] : printableLines(output).replace(/\n$/, '').split('\n');
  const read = (label: RegExp): OutputLine[] =>
    lines.map((line) => {
      const [prefix = '', digits] = label.exec(line) ?? [];
      return Number(digits) < worldSize
        ? { rank: Number(digits), text: line.slice(prefix.length) }
        : { rank: null, text: line };
    });
  const labelled = (some: OutputLine[]): number => some.filter(({ rank }) => rank !== null).length;
  const tagged = read(TAGGED);
  return labelled(tagged) > 0
    ? tagged
    : (NUMBERED.map(read).find((each) => 2 * labelled(each) > lines.length) ?? tagged);
}
