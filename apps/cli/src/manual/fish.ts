/** Completion for fish 3 and later. */
import { everyCommand, flagsOf, runsCommand, type CommandOutline, type Value } from './outline.ts';

export function fishCompletion(program: CommandOutline): string {
  const commands = everyCommand(program);
  const names = (chosen: CommandOutline[]): string => chosen.map(nameOf).join(' ');
  const withValue = commands.flatMap(({ path, options }) =>
    options
      .filter(({ value }) => value)
      .flatMap((option) => flagsOf(option).map((flag) => [...path, flag].join('/'))),
  );
  return `# fish completion for rankwatch, from \`rankwatch completion fish\`

# Prints the command that is being typed and how many arguments it has. Once the user's own command has begun,
# it prints "own" and that command's words.
function __rankwatch_walk
    set -l all ${names(commands)}
    set -l running ${names(commands.filter(runsCommand))}
    set -l with_value ${withValue.join(' ')}
    set -l words (commandline -opc)
    set -l name rankwatch
    set -l given 0
    set -e words[1]
    while set -q words[1]
        if contains -- $name $running; and begin; test "$words[1]" = --; or not string match -q -- '-*' $words[1]; end
            test "$words[1]" = --; and set -e words[1]
            printf '%s\\n' own $words
            return
        else if contains -- $name/$words[1] $with_value
            set -e words[1]
        else if contains -- $name/$words[1] $all
            set name $name/$words[1]
        else if not string match -q -- '-*' $words[1]
            set given (math $given + 1)
        end
        set -e words[1]
    end
    printf '%s\\n' $name $given
end

function __rankwatch_in --argument-names name given
    set -l found (__rankwatch_walk)
    test "$found[1]" = $name; and begin; test -z "$given"; or test "$found[2]" = "$given"; end
end

function __rankwatch_own_command
    set -l words (__rankwatch_walk)
    test "$words[1]" = own; or set words own
    set -e words[1]
    set -l current (commandline -ct)
    set words (string escape -- $words) "$current"
    complete --do-complete="$words"
end

complete -c rankwatch -e
complete -c rankwatch -f
complete -c rankwatch -n '__rankwatch_in own' -a '(__rankwatch_own_command)'
${commands.flatMap(rulesFor).join('\n')}
`;
}

const OFFERS = {
  file: ' -F',
  folder: ' -f -a \'(__fish_complete_directories (commandline -ct | string replace -r -- "^--[^=]*=" ""))\'',
  command: " -f -a '(__fish_complete_command)'",
  text: ' -f',
};

const nameOf = ({ path }: CommandOutline): string => path.join('/');
const quote = (text: string): string => `'${text.replaceAll('`', '').replace(/['\\]/g, '\\$&')}'`;
const offerFor = (value: Value): string =>
  typeof value === 'string' ? OFFERS[value] : ` -f -a '${value.choices.join(' ')}'`;

function rulesFor(command: CommandOutline): string[] {
  const rule = (given = ''): string => `complete -c rankwatch -n '__rankwatch_in ${nameOf(command)}${given}'`;
  return [
    ...command.subcommands.map(({ name, summary }) => `${rule(' 0')} -a ${name} -d ${quote(summary)}`),
    ...command.arguments.flatMap(({ value, isVariadic }, index) =>
      value === 'text' ? [] : rule(isVariadic ? '' : ` ${index}`) + offerFor(value),
    ),
    ...command.options.map(
      ({ long, short, value, summary }) =>
        `${rule()}${short ? ` -s ${short.slice(1)}` : ''} -l ${long.slice(2)}${value ? ` -r${offerFor(value)}` : ''} -d ${quote(summary)}`,
    ),
    `${rule()} -l help -d 'show the options and an example'`,
  ];
}
