/** The commands and options that `--help` offers. */
import type { Sandbox } from '../support/sandbox.ts';

export interface Offer {
  subcommands: string[];
  /** How many arguments it needs. */
  required: number;
  /** `--json`, `--hub VALUE`, `--engine=mpi`, and `=latency` for an argument's choice. */
  accepts: string[];
}

/** The entries under a heading, each on one line. */
function entriesOf(help: string, heading: string): string[] {
  const section = new RegExp(`^${heading}:\\n((?: .*\\n)*)`, 'm').exec(help)?.[1] ?? '';
  return section
    .replace(/\n {3,}/g, ' ')
    .split('\n')
    .filter(Boolean)
    .map((entry) => entry.trim());
}

function choicesOf(entry: string): string[] {
  const list = /\(choices:((?:\s+"[^"]+",?)+)/.exec(entry)?.[1] ?? '';
  return [...list.matchAll(/"([^"]+)"/g)].map(([, choice]) => choice!);
}

export function parseHelp(help: string): Offer {
  const options = entriesOf(help, 'Options').flatMap((entry) => {
    const [, flags = '', value] = /^(-[\w-]+(?:, -[\w-]+)*)( <)?/.exec(entry) ?? [];
    return flags
      .split(', ')
      .flatMap((flag) => [
        value ? `${flag} VALUE` : flag,
        ...choicesOf(entry).map((choice) => `${flag}=${choice}`),
      ]);
  });
  const choices = entriesOf(help, 'Arguments').flatMap(choicesOf);
  return {
    subcommands: entriesOf(help, 'Commands')
      .map((entry) => entry.split(/[ |]/)[0]!)
      .filter((name) => name !== 'help'),
    required: /^Usage:.*/m.exec(help)?.[0].match(/<[^>]+>/g)?.length ?? 0,
    accepts: [...options, ...choices.map((choice) => `=${choice}`)],
  };
}

/** `command` reads `runs list`, and is empty for rankwatch itself. */
export async function readOffer(sandbox: Sandbox, command: string): Promise<Offer> {
  const help = sandbox.rankwatch([...command.split(' ').filter(Boolean), '--help']);
  if ((await help.exited) !== 0) throw new Error(`rankwatch ${command} --help failed: ${help.stderr}`);
  return parseHelp(help.stdout);
}

export function withdrawnFrom(released: Offer, today: Offer): string[] {
  return [
    ...released.subcommands.filter((name) => !today.subcommands.includes(name)),
    ...released.accepts.filter((word) => !today.accepts.includes(word)),
    ...(today.required > released.required ? [`use with ${released.required} arguments`] : []),
  ];
}
