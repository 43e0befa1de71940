/**
 * The manual shows only real output. A block that opens with "```text output=NAME" is held against what a test's job has printed.
 * With RANKWATCH_REWRITE_MANUAL=1, the test writes the block instead.
 */
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { expect } from 'vitest';

export const root = join(import.meta.dirname, '../..');
export const pages = [
  'README.md',
  ...readdirSync(join(root, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

export interface Block {
  language: string;
  /** From `output=NAME` and `file=NAME`, after the language. */
  output: string | undefined;
  file: string | undefined;
  text: string;
}

export function blocksOf(page: string): Block[] {
  const fenced = /^```(\w*)(?: output=(\S+)| file=(\S+))?\n([^]*?)^```$/gm;
  return [...readFileSync(join(root, page), 'utf8').matchAll(fenced)].map(
    ([, language = '', output, file, text = '']) => ({ language, output, file, text }),
  );
}

/** What differs from run to run in any output. Ranks, tags and source lines do not. */
const MEASURED = [
  // First, since an id can end like a duration.
  /(?<=\brun |\/runs\/)[a-z0-9]{10}\b/g,
  /(?:[<>]?\d[\d.,]* ?(?:%|(?:ms|s|min|h|[KMG]iB|[kMG]b\/s|times|core-hours)\b) ?)+/g,
  /(?<=\b(?:pid|threads?|processor|finding|advisory|gdb -p|kill -CONT|ssh -N -L|\d+(?:\.\d+){3}:) ?)\d+/g,
];
const OWN_HOST = new RegExp(`(?<![\\w./-])(?:${hostname()}|${hostname().split('.')[0]})(?![\\w-])`, 'g');
const WIDTH = 100;

/** Without the names of the machine and the test's folder, and without a token. */
const anonymous = (printed: string): string =>
  printed
    .replace(/\S*\/rankwatch-(?:test|cluster)-\w+/g, '/scratch')
    .replace(OWN_HOST, 'n1')
    .replace(/#token=\S+/g, '#token=...');

function comparable(text: string, varying: RegExp[]): string {
  const words = anonymous(text).replaceAll(', updated', '').replace(/\s+/g, ' ').trim();
  return [...varying, ...MEASURED].reduce((rest, pattern) => rest.replace(pattern, '#'), words);
}

/** A page does not fold long lines, as a terminal does. */
function fold(line: string): string {
  const at = line.length > WIDTH ? line.lastIndexOf(' ', WIDTH) : -1;
  return at > WIDTH / 2 ? `${line.slice(0, at)}\n${fold(`    ${line.slice(at + 1)}`)}` : line;
}

/** Each time that the terminal told of that kind of finding or advisory: its first two lines. */
export function noticesIn(stderr: string, kind: string): string[] {
  const title = `(?:${kind.toUpperCase()},|advisory [^:]+: ${kind})`;
  return stderr.match(new RegExp(`^rankwatch: ${title}.*\\n.*`, 'gm')) ?? [];
}

export interface Example {
  /** One of those texts is the example. */
  expectText(...printed: string[]): void;
  /** For an example that is the start of a finding or an advisory, which by default is of the kind that it is named for. */
  expectNotice(stderr: string, kind?: string): void;
}

/** `varying` is for words that can rightly differ between runs of this one job. */
export function example(name: string, ...varying: RegExp[]): Example {
  function expectText(...printed: string[]): void {
    const page = pages.find((each) => blocksOf(each).some(({ output }) => output === name));
    if (page === undefined) throw new Error(`no page has a block with output=${name}`);
    const latest = printed.at(-1);
    if (!latest) throw new Error(`nothing was printed that is like the example ${name} of ${page}`);
    if (process.env['RANKWATCH_REWRITE_MANUAL']) rewrite(page, name, anonymous(latest));

    const shown = comparable(blocksOf(page).find(({ output }) => output === name)!.text, varying);
    const match = printed.find((text) => comparable(text, varying) === shown) ?? latest;
    const hint = `the example ${name} of ${page}, which RANKWATCH_REWRITE_MANUAL=1 rewrites`;
    expect(comparable(match, varying), hint).toBe(shown);
  }
  return { expectText, expectNotice: (stderr, kind = name) => expectText(...noticesIn(stderr, kind)) };
}

function rewrite(page: string, name: string, printed: string): void {
  const [file, opening] = [join(root, page), `\`\`\`text output=${name}\n`];
  const text = printed.replaceAll(', updated', '').trimEnd().split('\n').map(fold).join('\n');
  const block = new RegExp(`${opening}[^]*?^(?=\`\`\`$)`, 'm');
  writeFileSync(
    file,
    readFileSync(file, 'utf8').replace(block, () => `${opening}${text}\n`),
  );
}

/** The lines that match, as the text of an example. */
export const linesWith = (printed: string, pattern: RegExp): string =>
  printed
    .split('\n')
    .filter((line) => pattern.test(line))
    .join('\n');
