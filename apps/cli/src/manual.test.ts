import { expect, test } from 'vitest';
import { manualOf } from './command-line/outline.ts';
import { createProgram } from './command-line/program.ts';
import { commandsPage } from './manual/commands-page.ts';
import { everyCommand } from './manual/outline.ts';

const manual = manualOf(createProgram('1.0.0'));

test('docs/commands.md is what scripts/docs writes', async () => {
  await expect(commandsPage(manual)).toMatchFileSnapshot('../../../docs/commands.md');
});

test('every command has an example, and every argument and option is explained', () => {
  const lacking = everyCommand(manual.program).flatMap((command) => [
    ...(command.summary && command.examples.length > 0 ? [] : [command.usage]),
    ...[...command.arguments, ...command.options].flatMap(({ syntax, text }) => (text ? [] : syntax)),
  ]);
  expect(lacking).toEqual([]);
});
