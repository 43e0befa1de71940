import { mkdirSync } from 'node:fs';
import path from 'node:path';
import { messageOf, RankwatchError } from '@rankwatch/core';
import { bashCompletion } from '../manual/bash.ts';
import { fishCompletion } from '../manual/fish.ts';
import { manPage } from '../manual/man-page.ts';
import type { CommandOutline, Manual } from '../manual/outline.ts';
import type { Shell } from '../manual/shells.ts';
import { zshCompletion } from '../manual/zsh.ts';
import { writeAtomically } from '../output/files.ts';
import { print } from '../output/say.ts';
import { version } from '../runtime/installation.ts';

/** `file` is where the shell looks, below a `share` folder. */
const COMPLETIONS: Record<Shell, { file: string; write: (program: CommandOutline) => string }> = {
  bash: { file: 'bash-completion/completions/rankwatch', write: bashCompletion },
  zsh: { file: 'zsh/site-functions/_rankwatch', write: zshCompletion },
  fish: { file: 'fish/vendor_completions.d/rankwatch.fish', write: fishCompletion },
};

export function printCompletion({ program }: Manual, shell: Shell): void {
  process.stdout.write(COMPLETIONS[shell].write(program));
}

export function man(manual: Manual, folder: string | undefined): void {
  const page = manPage(manual, version, new Date());
  if (folder === undefined) return void process.stdout.write(page);
  if (folder === '') throw new RankwatchError('usage', '--install needs a folder');
  install(path.join(folder, 'man/man1/rankwatch.1'), page);
  for (const { file, write } of Object.values(COMPLETIONS))
    install(path.join(folder, file), write(manual.program));
}

function install(file: string, text: string): void {
  try {
    mkdirSync(path.dirname(file), { recursive: true });
    writeAtomically(file, text);
  } catch (error) {
    throw new RankwatchError('usage', `--install cannot write ${file}: ${messageOf(error)}`, error);
  }
  print(file);
}
