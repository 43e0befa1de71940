import { expect, test } from 'vitest';
import { joinCommands } from './mpmd-command.ts';

test.for([
  ['', 'ocean -v', 'ocean -v'],
  ['ocean -v', '', 'ocean -v'],
  ['ocean -v', 'ocean -v : ./ice', 'ocean -v : ./ice'],
  ['ocean', './ice 3', 'ocean : ./ice 3'],
  ['/n1/ocean 1', '/n2/ocean 2', '/n1/ocean 1'],
  ['a : b : c', 'd : e', 'a : b : c : d'],
])('"%s" and "%s" are "%s"', ([command, more, joined]) => {
  const words = (text) => text.split(' ').filter(Boolean);
  expect(joinCommands(words(command), words(more))).toEqual(words(joined));
});
