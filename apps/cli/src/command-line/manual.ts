import { Argument } from 'commander';
import { shells, type Shell } from '../manual/shells.ts';
import type { Command } from './command.ts';
import { manualOf } from './outline.ts';

const load = (): Promise<typeof import('../commands/manual.ts')> => import('../commands/manual.ts');

export function addCompletion(program: Command): void {
  program
    .command('completion')
    .about(
      'print the script that completes commands and options in a shell',
      'Put the line for your shell into `~/.bashrc`, into `~/.zshrc` after `compinit`, or into `~/.config/fish/config.fish`.',
    )
    .addArgument(new Argument('<shell>', 'the shell').choices(shells))
    .example(
      'eval "$(rankwatch completion bash)"',
      'eval "$(rankwatch completion zsh)"',
      'rankwatch completion fish | source',
    )
    .action(async (shell: Shell) => (await load()).printCompletion(manualOf(program), shell));
}

export function addMan(program: Command): void {
  program
    .command('man')
    .about(
      'print or install the man page',
      'Use it where `man rankwatch` does not find the page, as after an install by npm 12, which links no man pages.',
    )
    .option(
      '--install <folder>',
      'write the page and the completion scripts below this folder, where man and the shells look for them',
    )
    .example(
      'rankwatch man | man -l -',
      'rankwatch man --install ~/.local/share',
      'rankwatch man --install "$(npm prefix -g)/share"',
    )
    .action(async ({ install }: { install?: string }) => (await load()).man(manualOf(program), install));
}
