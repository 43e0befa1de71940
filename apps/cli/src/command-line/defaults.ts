/** Defaults for options: from `RANKWATCH_*` variables, then the user's configuration file, then the system's. */
import { messageOf, parseSwitch, RankwatchError } from '@rankwatch/core';
import type { Field } from '@rankwatch/core/config';
import type { Command, Option } from 'commander';
import type { Topic } from '../manual/outline.ts';
import { say } from '../output/say.ts';
import { findConfigFiles } from '../runtime/config-files.ts';

/** Each has a section in the file, and a variable for each of its options. */
const CONFIGURABLE = ['watch', 'agent', 'hub', 'up'];
/** Every command that has one of these options takes a default for it. */
const COMMON = ['hub', 'libraries', 'own-code'];

const listed = (names: string[]): string => names.map((name) => `\`${name}\``).join(', ');

export const DEFAULTS_TOPIC: Topic = {
  title: 'Defaults for options',
  paragraphs: [
    `Every option of the commands ${listed(CONFIGURABLE)} can be given a default. So can these options of any command: ${listed(COMMON.map((name) => `--${name}`))}.`,
    'An option that is not on the command line is looked for in a variable, then in `~/.config/rankwatch/config.yaml` (or below `XDG_CONFIG_HOME`), then in `/etc/rankwatch/config.yaml`. The variable has the name of the option: `RANKWATCH_STALL_AFTER=5m` for `--stall-after 5m`, and `RANKWATCH_STACKS=false` for `--no-stacks`.',
    'In a file, each of those commands has a section. The options of `watch`, and those for any command, can also stand at the top. A hub also reads the sections `site`, `sign-in` and `notifications`, each from the first file that has it.',
    'A mistake in a file is reported with its line, and ends the command. Only `watch` warns and runs the job anyway. A file can have 262,144 characters, its aliases can stand for as many, and it can nest 64 deep.',
  ],
  terms: [],
  sample: 'watch:\n  stall-after: 5m\n  abort-on: proven\n  stacks: false\nagent:\n  hub: https://head:7420',
};

const nameOf = ({ long = '' }: Option): string => long.replace(/^--(no-)?/, '');
const namesOf = ({ options }: Command): string[] => options.map(nameOf);

/** A mistake in a site's file is no reason to hold back a job that may have queued for days. */
export async function applyDefaults(program: Command, command: Command): Promise<void> {
  const isConfigurable = command.parent === program && CONFIGURABLE.includes(command.name());
  const options = command.options.filter(
    (option) =>
      (isConfigurable || COMMON.includes(nameOf(option))) &&
      command.getOptionValueSource(option.attributeName()) !== 'cli',
  );
  if (options.length === 0) return;
  const tolerating = async (work: () => void | Promise<void>): Promise<void> => {
    try {
      await work();
    } catch (error) {
      if (command.name() !== 'watch') throw error;
      say(`warning: a default is passed over: ${messageOf(error)}`);
    }
  };

  // The last to be applied wins.
  for (const file of findConfigFiles(command.opts<{ config?: string }>().config).toReversed())
    await tolerating(async () => {
      const fields = await readDefaults(file, program, isConfigurable ? command : undefined);
      for (const option of options) {
        const field = fields.get(nameOf(option));
        field?.check(() =>
          set(
            command,
            option,
            field.items().map((item) => item.text()),
          ),
        );
      }
    });
  for (const option of options) await tolerating(() => applyVariable(command, option));
}

/** The top of the file has the common options, and `watch`'s options. A command's own section wins. */
async function readDefaults(
  file: string,
  program: Command,
  command: Command | undefined,
): Promise<Map<string, Field>> {
  const { readConfigFiles, HUB_SECTIONS } = await import('../runtime/read-config.ts');
  const [root] = readConfigFiles([file]);
  const watch = program.commands.find((each) => each.name() === 'watch');
  const top = [
    ...(root?.known([...new Set([...HUB_SECTIONS, ...CONFIGURABLE, ...(watch ? namesOf(watch) : [])])]) ??
      []),
  ];
  const section = top.find(
    ([name, field]) => name === command?.name() && (field.isMap || name !== 'hub'),
  )?.[1];
  return new Map([
    ...top.filter(([name, field]) => !field.isMap && (COMMON.includes(name) || command === watch)),
    ...((command && section?.known(namesOf(command))) ?? []),
  ]);
}

function applyVariable(command: Command, option: Option): void {
  const variable = `RANKWATCH_${nameOf(option).toUpperCase().replaceAll('-', '_')}`;
  const text = process.env[variable];
  try {
    if (text) set(command, option, [text]);
  } catch (error) {
    throw new RankwatchError('usage', `${variable}: ${messageOf(error)}`, error);
  }
}

function set(command: Command, option: Option, texts: string[]): void {
  const parse = (earlier: unknown, text: string): unknown =>
    option.required ? (option.parseArg?.(text, earlier) ?? text) : parseSwitch(text);
  const value = texts.reduce(parse, undefined);
  if (texts.length > 1 && !Array.isArray(value))
    throw new RankwatchError('usage', 'it must be one value, not a list');
  command.setOptionValueWithSource(option.attributeName(), value, 'config');
}
