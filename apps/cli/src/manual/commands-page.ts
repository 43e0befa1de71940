/** docs/commands.md */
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

export function commandsPage({ program, topics }: Manual): string {
  const common = commonOptions(program);
  const blocks = [
    '# Commands',
    "<!-- Written by scripts/docs from the commands' definitions. Change those, not this page. -->",
    'This page has the same words as `man rankwatch` and `rankwatch COMMAND --help`. A new release may add commands, options, variables and JSON fields, but never renames or removes one.',
    indexOf(program),
    `After the commands come ${topics.map(({ title }) => link(title.toLowerCase(), title)).join(', ')}.`,
    ...[commonTopic(common)].flatMap(section),
    ...everyCommand(program)
      .slice(1)
      .flatMap((command) => commandBlocks(command, common)),
    ...topics.flatMap(section),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

function commandBlocks(command: CommandOutline, common: OptionOutline[]): string[] {
  const { terms, alsoTakes } = termsOf(command, common);
  const heading = `## ${command.path.join(' ')}`;
  if (command.subcommands.length > 0) return [heading, prose(command.description), indexOf(command)];
  return [
    heading,
    prose(`${command.description} ${alsoTakes}`.trim()),
    code('sh', command.examples.join('\n')),
    termTable(`\`${command.usage}\``, terms),
    ...command.topics.map((topic) => termTable(topic.title, topic.terms)),
  ];
}

const section = ({ title, paragraphs, terms, sample }: Topic): string[] => [
  `## ${title}`,
  ...paragraphs.map(prose),
  termTable('Name', terms),
  sample === undefined ? '' : code('yaml', sample),
];

const indexOf = ({ subcommands }: CommandOutline): string =>
  table(
    ['Command', 'What it does'],
    subcommands.map(({ name, path, summary }) => [link(`\`${name}\``, path.join(' ')), prose(summary)]),
  );

const termTable = (heading: string, terms: readonly Term[]): string =>
  table(
    [heading, 'Meaning'],
    terms.map(([name, text]) => [`\`${name}\``, prose(text)]),
  );

function table(headings: string[], rows: string[][]): string {
  if (rows.length === 0) return '';
  return [headings, headings.map(() => '---'), ...rows]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`)
    .join('\n');
}

const link = (text: string, heading: string): string =>
  `[${text}](#${heading.toLowerCase().replaceAll(' ', '-')})`;

const code = (language: string, text: string): string => `\`\`\`${language}\n${text}\n\`\`\``;

const prose = (text: string): string =>
  text.replace(/`[^`]*`|[*<[]/g, (piece) => (piece.length > 1 ? piece : `\\${piece}`));
