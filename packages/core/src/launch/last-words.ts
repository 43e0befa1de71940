import { truncate } from '../formats/text.ts';

const MAX_LENGTH = 600;
/** Open MPI puts each of its messages between two of these. */
const RULE = /^-{10,}$/;
/** What it prints after them: a count, or a line that starts with `[host:pid]`. */
const OPEN_MPI_TRAILER = /^(\[[^\]]+:\d+\] |\d+ total processes |\*\*\* )/;
const HAS_WORDS = /[\p{L}\p{N}]/u;

/** Why a command that did not start has failed, as far as its output says: Open MPI's first message, or else the last line. */
export function lastWordsOf(output: string): string | undefined {
  const lines = output.split('\n').map((line) => line.trim());
  const [start, end] = lines.flatMap((line, index) => (RULE.test(line) ? index : []));
  const boxed = end === undefined ? '' : lines.slice(start, end).slice(1).join(' ');
  const afterLastRule = lines.slice(lines.findLastIndex((line) => RULE.test(line)) + 1);
  // A banner of the site's may stand between such lines too, and then the cause comes after it.
  const isBanner = afterLastRule.some((line) => HAS_WORDS.test(line) && !OPEN_MPI_TRAILER.test(line));
  const words = (!isBanner && boxed) || lines.findLast((line) => HAS_WORDS.test(line));
  return words && truncate(words.replace(/\s+/g, ' '), MAX_LENGTH);
}
