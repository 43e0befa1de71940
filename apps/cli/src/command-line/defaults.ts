/** Defaults for options: from `RANKWATCH_*` variables, then the user's configuration file, then the system's. */
import { messageOf, parseSwitch, RankwatchError } from '@rankwatch/core';
import type { Field } from '@rankwatch/core/config';
import type { Command, Option } from 'commander';
import { say } from '../output/say.ts';
import { findConfigFiles } from '../runtime/config-files.ts';

/** Each has a section in the file, and a variable for each of its options. */
const CONFIGURABLE = ['watch', 'agent', 'hub', 'up'];
/** Every command that has one of these options takes a default for it. */
const COMMON = ['hub', 'libraries', 'own-code'];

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
