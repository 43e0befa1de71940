import { isScalar, parseDocument } from 'yaml';
import { RankwatchError } from '../model/error.ts';

/** The same file, YAML or JSON, with nothing changed but the sweep's name. */
export function renameInFile(text: string, name: string): string {
  const node = parseDocument(text, { schema: 'failsafe' }).get('name', true);
  if (!isScalar(node) || !node.range || node.anchor)
    throw new RankwatchError('usage', "the sweep's file does not give its name as plain text; edit the file");
  const [start, end] = node.range;
  const written = text.slice(start, end);
  return (
    text.slice(0, start) +
    (node.type === 'PLAIN' ? name : `"${name}"`) +
    text.slice(start + written.trimEnd().length)
  );
}
