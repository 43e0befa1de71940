/** The command line as plain data, from which the man page, the completion scripts and docs/commands.md are written. */

/** A name, and what it means. In every text, `backticks` mark what is typed. */
export type Term = readonly [name: string, text: string];

export interface Topic {
  title: string;
  paragraphs: string[];
  terms: readonly Term[];
  sample?: string;
}

/** What a shell can offer for a value. */
export type Value = { choices: readonly string[] } | 'file' | 'folder' | 'command' | 'text';

export interface ArgumentOutline {
  /** `<file...>`, `[pid]` */
  syntax: string;
  name: string;
  /** With its choices and its default. */
  text: string;
  value: Value;
  isVariadic: boolean;
}

export interface OptionOutline {
  /** `-o, --output <file>` */
  syntax: string;
  long: string;
  short: string | undefined;
  /** Without its choices and its default. */
  summary: string;
  text: string;
  /** Nothing for a switch. */
  value: Value | undefined;
}

export interface CommandOutline {
  /** `['rankwatch', 'runs', 'list']` */
  path: string[];
  name: string;
  summary: string;
  description: string;
  usage: string;
  arguments: ArgumentOutline[];
  options: OptionOutline[];
  topics: Topic[];
  examples: string[];
  subcommands: CommandOutline[];
}

export interface Manual {
  program: CommandOutline;
  /** They follow the commands. */
  topics: Topic[];
}

/** The command, and then all below it. */
export function everyCommand(command: CommandOutline): CommandOutline[] {
  return [command, ...command.subcommands.flatMap(everyCommand)];
}

/** Everything from its first argument on is the user's own command. */
export const runsCommand = (command: CommandOutline): boolean =>
  command.arguments.some(({ value }) => value === 'command');

export const flagsOf = ({ short, long }: OptionOutline): string[] => (short ? [short, long] : [long]);

/** An option that so many commands have in the same words is explained once. */
const COMMON_FROM = 8;

export function commonOptions(program: CommandOutline): OptionOutline[] {
  const all = everyCommand(program).flatMap(({ options }) => options);
  return all.filter((option, index) => {
    const isSame = (other: OptionOutline): boolean => isSameOption(option, other);
    return all.findIndex(isSame) === index && all.filter(isSame).length >= COMMON_FROM;
  });
}

const isSameOption = (a: OptionOutline, b: OptionOutline): boolean =>
  a.syntax === b.syntax && a.text === b.text;

/** A command's own arguments and options, and a sentence that names its common ones. */
export function termsOf(
  command: CommandOutline,
  common: OptionOutline[],
): { terms: Term[]; alsoTakes: string } {
  const isCommon = (option: OptionOutline): boolean => common.some((each) => isSameOption(each, option));
  const shared = command.options.filter(isCommon).map(({ long }) => `\`${long}\``);
  const own = [...command.arguments, ...command.options.filter((option) => !isCommon(option))];
  return {
    terms: own.map(({ syntax, text }) => [syntax, text]),
    alsoTakes: shared.length > 0 ? `Common options: ${shared.join(', ')}.` : '',
  };
}

export function commonTopic(common: OptionOutline[]): Topic {
  return {
    title: 'Common options',
    paragraphs: [
      'Every command takes `--help`, and says below which of these it takes. Durations are written `500ms`, `30s`, `2m` or `90d`, and sizes `8`, `8K` or `4MiB`.',
    ],
    terms: common.map(({ syntax, text }) => [syntax, text]),
  };
}
