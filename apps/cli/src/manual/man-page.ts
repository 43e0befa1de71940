/** rankwatch(1), in the man macros. */
import {
  commonOptions,
  commonTopic,
  everyCommand,
  termsOf,
  type CommandOutline,
  type Manual,
  type OptionOutline,
  type Term,
  type Topic,
} from './outline.ts';

export function manPage({ program, topics }: Manual, version: string, date: Date): string {
  const common = commonOptions(program);
  const commands = everyCommand(program).slice(1);
  return [
    `.TH RANKWATCH 1 ${date.toISOString().slice(0, 10)} "rankwatch ${version}" "User Commands"`,
    // Options and paths must be typed as they are shown.
    '.nh',
    '.ad l',
    '.SH NAME',
    `rankwatch \\- ${escaped(program.summary)}`,
    '.SH SYNOPSIS',
    roff('`rankwatch` command [options]'),
    '.SH DESCRIPTION',
    roff(program.description),
    ...sample(program.examples),
    ...termLines(program.subcommands.map(({ name, summary }) => [name, summary])),
    ...section(commonTopic(common)),
    '.SH COMMANDS',
    ...commands.flatMap((command) => commandLines(command, common)),
    ...topics.flatMap(section),
    '.SH SEE ALSO',
    roff('`mpirun`(1), `srun`(1), and the manual in the `docs` folder of the installation.'),
    '',
  ].join('\n');
}

function commandLines(command: CommandOutline, common: OptionOutline[]): string[] {
  const { terms, alsoTakes } = termsOf(command, common);
  return [
    `.SS ${escaped(command.usage)}`,
    roff(command.description),
    ...termLines(terms),
    ...(alsoTakes ? ['.PP', roff(alsoTakes)] : []),
    ...command.topics.flatMap((topic) => [
      '.PP',
      `${topic.title}:`,
      '.RS 4',
      ...termLines(topic.terms),
      '.RE',
    ]),
    ...sample(command.examples),
  ];
}

function section({ title, paragraphs, terms, sample: text }: Topic): string[] {
  return [
    `.SH ${title.toUpperCase()}`,
    ...paragraphs.flatMap((paragraph) => ['.PP', roff(paragraph)]).slice(1),
    ...termLines(terms),
    ...sample(text?.split('\n') ?? []),
  ];
}

const termLines = (terms: readonly Term[]): string[] =>
  terms.flatMap(([name, text]) => ['.TP', escaped(`\`${name}\``), roff(text)]);

const sample = (lines: string[]): string[] =>
  lines.length > 0 ? ['.PP', '.RS 4', '.nf', ...lines.map(escaped), '.fi', '.RE'] : [];

/** roff would print these as dashes and accents, which no shell takes. */
const ESCAPES: Record<string, string> = { '\\': '\\e', '-': '\\-', "'": '\\(aq', '~': '\\(ti', '^': '\\(ha' };

/** A paragraph, in source lines of at most 80 characters. */
function roff(text: string): string {
  return escaped(text)
    .replace(/(.{1,76})(?: |$)/g, '$1\n')
    .trimEnd()
    .replace(/^\./gm, '\\&.');
}

function escaped(text: string): string {
  return text
    .replace(/[\\'~^-]/g, (character) => ESCAPES[character] ?? character)
    .replace(/`([^`]*)`/g, '\\fB$1\\fR')
    .replace(/^\./, '\\&.');
}
