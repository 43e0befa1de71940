/** Completion for zsh. It works as a file on `fpath`, and when it is evaluated. */
import {
  everyCommand,
  flagsOf,
  runsCommand,
  type ArgumentOutline,
  type CommandOutline,
  type OptionOutline,
  type Value,
} from './outline.ts';

export function zshCompletion(program: CommandOutline): string {
  return `#compdef rankwatch
# zsh completion for rankwatch, from \`rankwatch completion zsh\`

${everyCommand(program).map(functionFor).join('\n\n')}

if [[ $funcstack[1] == _rankwatch ]]; then
  _rankwatch "$@"
else
  compdef _rankwatch rankwatch
fi
`;
}

const ACTIONS = { file: '_files', folder: '_files -/', command: '_command_names -e', text: ' ' };

const quote = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;
const plain = (text: string): string => text.replaceAll('`', '').replace(/[[\]:\\]/g, '\\$&');
const actionFor = (value: Value): string =>
  typeof value === 'string' ? ACTIONS[value] : `(${value.choices.join(' ')})`;
const nameOf = ({ path }: CommandOutline): string => `_${path.join('_')}`;

function functionFor(command: CommandOutline): string {
  const { subcommands } = command;
  const specs = [
    ...command.options.flatMap(optionSpecs),
    '--help[show the options and an example]',
    ...(subcommands.length > 0 ? [': :->name', '*:: :->rest'] : command.arguments.map(argumentSpec)),
  ];
  // With -A, no option of ours is offered once the user's command has begun.
  const switches = subcommands.length > 0 ? "-C -A '-*'" : runsCommand(command) ? "-S -A '-*'" : '-S';
  const call = [`  _arguments ${switches} :`, ...specs.map(quote)].join(' \\\n    ');
  if (subcommands.length === 0) return `${nameOf(command)}() {\n${call}\n}`;
  return `${nameOf(command)}() {
  local curcontext=$curcontext state state_descr line
  local -A opt_args
  local -a names=(
${subcommands.map(({ name, summary }) => `    ${quote(`${name}:${plain(summary)}`)}`).join('\n')}
  )
${call} && return
  case $state in
    name) _describe command names ;;
    rest) (($+functions[${nameOf(command)}_$words[1]])) && ${nameOf(command)}_$words[1] ;;
  esac
}`;
}

function optionSpecs(option: OptionOutline): string[] {
  const { value, summary, syntax } = option;
  const name = plain(/<(.*)>/.exec(syntax)?.[1] ?? '');
  return flagsOf(option).map((flag) =>
    value
      ? `*${flag}${flag === option.long ? '=' : '+'}[${plain(summary)}]:${name}:${actionFor(value)}`
      : `${flag}[${plain(summary)}]`,
  );
}

function argumentSpec({ name, value, isVariadic }: ArgumentOutline): string {
  if (value === 'command') return '*:::command:_normal';
  // A bare message would keep an option from being completed in its place.
  const action = value === 'text' ? `_guard "^-*" ${name}` : actionFor(value);
  return `${isVariadic ? '*' : ''}:${name}:${action}`;
}
