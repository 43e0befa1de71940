import { Command as BareCommand } from 'commander';
import type { Term, Topic } from '../manual/outline.ts';

/** A command that also holds the rest of its manual. `--help`, the man page and docs/commands.md all show it. */
export class Command extends BareCommand {
  readonly examples: string[] = [];
  readonly topics: Topic[] = [];

  constructor(name?: string) {
    super(name);
    this.addHelpText('after', () => this.#restOfHelp());
  }

  override createCommand(name?: string): Command {
    return new Command(name);
  }

  get subcommands(): Command[] {
    return this.createHelp()
      .visibleCommands(this)
      .filter((each) => each instanceof Command)
      .filter((each) => each.name() !== 'help');
  }

  /** `summary` is for lists of commands. `details` follows it where the command is shown alone. */
  about(summary: string, details = ''): this {
    const sentence = `${summary.charAt(0).toUpperCase()}${summary.slice(1)}.`;
    return this.summary(summary).description(`${sentence} ${details}`.trim());
  }

  example(...lines: string[]): this {
    this.examples.push(...lines);
    return this;
  }

  /** A list that follows the options, such as the drills. */
  list(title: string, terms: Term[]): this {
    this.topics.push({ title, paragraphs: [], terms });
    return this;
  }

  /** Only what differs from every other command's. */
  exits(...terms: Term[]): this {
    return this.list('Exit codes', terms);
  }

  #restOfHelp(): string {
    const help = this.createHelp();
    help.prepareContext({ helpWidth: this.configureOutput().getOutHelpWidth?.() ?? 80 });
    const lists = this.topics.map(({ title, terms }) => {
      const width = Math.max(...terms.map(([name]) => name.length));
      return [`${title}:`, ...terms.map(([name, text]) => help.formatItem(name, width, text, help))];
    });
    const examples = ['Example:', ...this.examples.map((line) => `  ${line}`)];
    return [...lists, examples].map((lines) => `\n${lines.join('\n')}`).join('\n');
  }
}
