/** Completion for bash 4 and later. It needs the bash-completion package only to complete the options of the user's own command. */
import { everyCommand, flagsOf, type CommandOutline, type Value } from './outline.ts';

/** A table of the commands, for the function that walks the line. */
export function bashCompletion(program: CommandOutline): string {
  return `# bash completion for rankwatch, from \`rankwatch completion bash\`

# Describes a command. What a value can be is @file, @folder, @command, @text or its choices.
_rankwatch_describe() {
  subcommands= flags= values=() arguments=() rest=@text
  case $1 in
${everyCommand(program).map(describe).join('\n')}
  esac
}
${WALK}`;
}

const offerFor = (value: Value): string =>
  typeof value === 'string' ? `@${value}` : `'${value.choices.join(' ')}'`;

function describe({ path, subcommands, options, arguments: all }: CommandOutline): string {
  const values = options.flatMap((option) =>
    flagsOf(option).flatMap((flag) => (option.value ? `[${flag}]=${offerFor(option.value)}` : [])),
  );
  const [fixed, rest] = [all.filter((each) => !each.isVariadic), all.find((each) => each.isVariadic)];
  return [
    `    '${path.join(' ')}')`,
    `      flags='${[...options.map(({ long }) => long), '--help'].join(' ')}'`,
    subcommands.length > 0 && `      subcommands='${subcommands.map(({ name }) => name).join(' ')}'`,
    values.length > 0 && `      values=(${values.join(' ')})`,
    fixed.length > 0 && `      arguments=(${fixed.map(({ value }) => offerFor(value)).join(' ')})`,
    rest && `      rest=${offerFor(rest.value)}`,
    '      ;;',
  ]
    .filter(Boolean)
    .join('\n');
}

const WALK = `
_rankwatch_offer() {
  case $1 in
    @text) ;;
    @file) compopt -o default 2>/dev/null ;;
    @folder) compopt -o dirnames 2>/dev/null ;;
    @command) compopt -o filenames 2>/dev/null; mapfile -t COMPREPLY < <(compgen -c -- "$2") ;;
    *) mapfile -t COMPREPLY < <(compgen -W "$1" -- "$2") ;;
  esac
}

# The user's own command starts at word $1.
_rankwatch_command() {
  if declare -F _command_offset >/dev/null; then
    _command_offset "$1"
  elif (($1 == COMP_CWORD)); then
    _rankwatch_offer @command "\${COMP_WORDS[COMP_CWORD]}"
  else
    _rankwatch_offer @file
  fi
}

_rankwatch() {
  local command=rankwatch subcommands flags rest awaited= are_options_over= given=0 index word
  local -a arguments
  local -A values
  local line=\${COMP_LINE#*"\${COMP_WORDS[0]}"} is_joined offer=@text
  COMPREPLY=()
  _rankwatch_describe "$command"
  for ((index = 1; index <= COMP_CWORD; index++)); do
    word=\${COMP_WORDS[index]}
    # bash splits --hub=http://head:7420 at each = and :, so a word with no space before it goes on with the last.
    [[ $line == [[:space:]]* ]] && is_joined= || is_joined=1
    line=\${line#*"$word"}
    if [[ $is_joined ]]; then
      [[ $word == = && $awaited ]] && offer=$awaited word=
      awaited=
    elif [[ $awaited ]]; then
      offer=$awaited awaited=
    elif [[ $word == -* && ! $are_options_over ]]; then
      offer=$flags awaited=\${values[$word]-}
      [[ $word == -- ]] && are_options_over=1
    elif [[ $subcommands ]]; then
      offer=$subcommands
      ((index < COMP_CWORD)) && command+=" $word" && _rankwatch_describe "$command"
    elif [[ $rest == @command ]]; then
      _rankwatch_command "$index"
      return
    else
      offer=\${arguments[given]-$rest}
      given=$((given + 1))
    fi
  done
  _rankwatch_offer "$offer" "$word"
}

complete -F _rankwatch rankwatch
`;
