/** Cuts output into the lines that can belong to a table, however it arrives. It holds at most one line. */
import { countLineBreaks } from '../../formats/hostlist.ts';

const LONGEST_LINE = 1000;
/** Of Open MPI, Hydra and Slurm. */
const LABEL = /^(?:\[[^[\],]{1,128},(\d+)\]<std\w+>:|\[(\d+)\] |\s*(\d+): )/;
/** A line with neither a digit nor a `#` is no row and no header. */
const USEFUL_LINE = /^[^\r\n\u2028\u2029\d#]*[\d#][^\r\n]*/gm;

export interface Line {
  number: number;
  /** With no label and no colours, and one space between words. */
  text: string;
  /** The rank that the launcher says wrote it. */
  label: string | undefined;
  /** It is the output's last, and no line break follows it. */
  isUnended: boolean;
}

export class Lines {
  #number = 1;
  #unended = '';

  /** The lines that this piece ends. */
  *take(piece: string): Generator<Line> {
    const text = this.#unended + piece;
    // A last carriage return may be half of a line break.
    const end = 1 + Math.max(text.lastIndexOf('\n'), text.slice(0, -1).lastIndexOf('\r'));
    const rest = text.slice(end);
    this.#unended = rest.length > LONGEST_LINE ? rest.slice(0, LONGEST_LINE) + rest.slice(-1) : rest;
    let counted = 0;
    for (const { 0: raw, index } of text.slice(0, end).matchAll(USEFUL_LINE)) {
      this.#number += countLineBreaks(text, counted, index);
      counted = index + raw.length;
      yield clean(raw, this.#number, false);
    }
    this.#number += countLineBreaks(text, counted, end);
  }

  last(): Line {
    return clean(this.#unended, this.#number, !this.#unended.endsWith('\r'));
  }
}

function clean(raw: string, number: number, isUnended: boolean): Line {
  // oxlint-disable-next-line no-control-regex -- Colours start with an escape.
  const plain = raw.slice(0, LONGEST_LINE).replace(/\u001b\[[\d;]*[mK]|[\u200B\0]/g, '');
  const [prefix = '', ...ranks] = LABEL.exec(plain) ?? [];
  const text = plain
    .slice(prefix.length)
    .replace(/\[[^[\],]{1,128},\d+\]<std\w+>:/g, '')
    .replace(/\s{2,}|[^\S ]/g, ' ')
    .trim();
  return { number, text, label: ranks.find((rank) => rank !== undefined), isUnended };
}
