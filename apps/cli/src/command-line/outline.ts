/** Reads the manual off the commands' definitions. */
import type { Argument, Option } from 'commander';
import type { CommandOutline, Manual, Value } from '../manual/outline.ts';
import type { Command } from './command.ts';
import { DEFAULTS_TOPIC } from './defaults.ts';
import { EXIT_CODES_TOPIC, VARIABLES_TOPIC } from './topics.ts';

/** By the name that a definition gives its value. A list of hosts may be a hostfile. */
const VALUES: Record<string, Value> = {
  file: 'file',
  recording: 'file',
  symbols: 'file',
  hosts: 'file',
  folder: 'folder',
  installation: 'folder',
  command: 'command',
};

export function manualOf(program: Command): Manual {
  return { program: outlineOf(program, []), topics: [DEFAULTS_TOPIC, VARIABLES_TOPIC, EXIT_CODES_TOPIC] };
}

function outlineOf(command: Command, parents: string[]): CommandOutline {
  const path = [...parents, command.name()];
  return {
    path,
    name: command.name(),
    summary: command.summary(),
    description: command.description(),
    usage: `${path.join(' ')} ${command.usage()}`,
    arguments: command.registeredArguments.map((argument) => {
      const name = argument.name() + (argument.variadic ? '...' : '');
      const isListed = command.topics.some(({ terms }) => terms[0]?.[0] === argument.argChoices?.[0]);
      return {
        syntax: argument.required ? `<${name}>` : `[${name}]`,
        name: argument.name(),
        text: isListed ? argument.description : textOf(argument),
        value: valueOf(argument, argument.name()),
        isVariadic: argument.variadic,
      };
    }),
    options: command.options.map((option) => ({
      syntax: option.flags,
      long: option.long ?? '',
      short: option.short,
      summary: option.description.replace(/ \(default.*/, ''),
      text: textOf(option),
      value: option.required ? valueOf(option, /<(.*)>/.exec(option.flags)?.[1] ?? '') : undefined,
    })),
    topics: command.topics,
    examples: command.examples,
    subcommands: command.subcommands.map((each) => outlineOf(each, path)),
  };
}

function valueOf({ argChoices }: Argument | Option, name: string): Value {
  return argChoices ? { choices: argChoices } : (VALUES[name] ?? 'text');
}

function textOf({
  description,
  argChoices,
  defaultValue,
  defaultValueDescription,
}: Argument | Option): string {
  const given: unknown = defaultValueDescription ?? defaultValue;
  const hasDefault = (typeof given === 'string' && given !== '') || typeof given === 'number';
  const notes = [
    ...(argChoices ? [`one of ${argChoices.map((choice) => `\`${choice}\``).join(', ')}`] : []),
    ...(hasDefault ? [`default: ${given}`] : []),
  ];
  return notes.length > 0 ? `${description} (${notes.join('; ')})`.replace(') (', '; ') : description;
}
