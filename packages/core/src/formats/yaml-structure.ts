/** What the YAML library would spend without bound on, found in one pass over a file. */
import { isAlias, Lexer, Parser, visit, type Alias, type Document, type Node } from 'yaml';
import { limits } from '../model/limits.ts';

/** The parser's stack also holds the document, and the value that it is at. */
const OTHER_ENTRIES = 2;

/** Returns the offset at which it goes too deep. The library would recurse until the stack is full, and V8 can then end the process. */
export function findDeepNesting(text: string): number | undefined {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(text)) {
    Array.from(parser.next(lexeme));
    if (parser.stack.length > limits.yamlDepth + OTHER_ENTRIES) return parser.offset;
  }
  return undefined;
}

/** The library's own `resolve` walks the whole document for each. */
export function resolveAliases(document: Document): Map<Alias, Node | undefined> {
  const anchors = new Map<string, Node>();
  const aliases = new Map<Alias, Node | undefined>();
  visit(document, {
    Node(_, node) {
      if (isAlias(node)) aliases.set(node, anchors.get(node.source));
      else if (node.anchor !== undefined) anchors.set(node.anchor, node);
    },
  });
  return aliases;
}
