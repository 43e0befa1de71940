/** Reads the fields of a YAML or JSON file, so that every mistake names its field and line. All values are text. */
import {
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  type Alias,
  type Node,
} from 'yaml';
import { messageOf, RankwatchError } from '../model/error.ts';
import { limits } from '../model/limits.ts';
import { formatCount } from './units.ts';
import { findDeepNesting, resolveAliases } from './yaml-structure.ts';

/** Outside a comment, these would silently become part of a name or a value. */
// oxlint-disable-next-line no-control-regex -- Colours start with an escape.
const STRAY = /[\0\u001b\u00a0\u200b\u201c\u201d\u2018\u2019]/;

interface Source {
  aliases: Map<Alias, Node | undefined>;
  /** How many characters the aliases that were followed stand for. */
  repeatedLength: number;
  lines: LineCounter;
  file: string | undefined;
}

export class Field {
  readonly #source: Source;
  readonly #node: unknown;
  readonly #path: string;
  readonly #offset: number;

  private constructor(source: Source, node: unknown, path: string, offset: number) {
    this.#source = source;
    this.#path = path;
    this.#offset = offset;
    this.#node = isAlias(node) ? this.#follow(node) : node;
  }

  /** `holds` is what a file of this kind has one of, and `file` its name for errors. */
  static parse(text: string, { holds, file }: { holds: string; file?: string }): Field {
    const lines = new LineCounter();
    const clean = text.replace(/\r\n?/g, '\n');
    const tooDeepAt = findDeepNesting(clean);
    const document = parseDocument(clean.slice(0, tooDeepAt), {
      schema: 'failsafe',
      lineCounter: lines,
      prettyErrors: false,
      uniqueKeys: false,
    });
    const source = { aliases: resolveAliases(document), repeatedLength: 0, lines, file };
    const at = (offset: number): Field => new Field(source, null, '', offset);
    const stray = STRAY.exec(clean.replace(/#.*/g, (comment) => ' '.repeat(comment.length)));
    if (stray)
      at(stray.index).refuse(
        `it has the character U+${stray[0].charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}, as text pasted from a document or a terminal does; type that part again`,
      );
    if (tooDeepAt !== undefined)
      at(tooDeepAt).refuse(`lists and fields can be nested at most ${limits.yamlDepth} deep`);
    const [error] = document.errors;
    if (error)
      at(error.pos[0]).refuse(
        error.code === 'MULTIPLE_DOCS'
          ? `a file holds one ${holds}`
          : `this is not YAML or JSON: ${error.message}`,
      );
    return new Field(source, document.contents, '', 0);
  }

  refuse(problem: string): never {
    const { file, lines } = this.#source;
    const place = [file, `line ${lines.linePos(this.#offset).line}`, this.#path].filter(Boolean).join(', ');
    throw new RankwatchError('usage', `${place}: ${problem}`);
  }

  get isEmpty(): boolean {
    return this.#node === null || (isScalar(this.#node) && !this.#node.source);
  }

  get isMap(): boolean {
    return isMap(this.#node);
  }

  get isList(): boolean {
    return isSeq(this.#node);
  }

  has(name: string): boolean {
    return isMap(this.#node) && this.#node.has(name);
  }

  /** An empty field, and JSON's null, are as good as none. A name that is there twice is refused. */
  fields(): Map<string, Field> {
    if (!isMap(this.#node)) this.refuse('it must hold fields, each as name: value');
    const names = new Set<string>();
    return new Map(
      this.#node.items.flatMap(({ key, value }): [string, Field][] => {
        const name = isScalar(key) ? String(key.value) : this.refuse('a field needs a plain name');
        const field = this.#child(value, this.#path ? `${this.#path}.${name}` : name, key);
        if (names.has(name)) field.refuse('it is there twice');
        names.add(name);
        const isNothing =
          value === null ||
          (isScalar(value) && value.type === 'PLAIN' && /^(|null|~)$/.test(value.source ?? ''));
        return isNothing ? [] : [[name, field]];
      }),
    );
  }

  /** As `fields`, but it refuses any other than these. */
  known(names: readonly string[]): Map<string, Field> {
    const fields = this.fields();
    const plain = (name: string): string => name.toLowerCase().replace(/[^a-z]|s$/g, '');
    for (const [name, stranger] of fields) {
      const like = names.find((each) => plain(each) === plain(name));
      if (!names.includes(name))
        stranger.refuse(
          like
            ? `there is no such field; did you mean ${like}?`
            : `there is no such field; there are ${names.join(', ')}`,
        );
    }
    return fields;
  }

  /** One value counts as a list of one. */
  items(): Field[] {
    return isSeq(this.#node) ? this.#node.items.map((item) => this.#child(item, this.#path, item)) : [this];
  }

  text(): string {
    if (isScalar(this.#node)) return this.#node.source ?? '';
    return this.refuse(
      isMap(this.#node)
        ? 'it must be one value; if it has braces or a colon, put it in quotes'
        : 'it must be one value, not a list',
    );
  }

  as<Value>(parse: (text: string) => Value): Value {
    const text = this.text();
    return this.check(() => parse(text));
  }

  /** Whatever `work` throws is this field's fault. */
  check<Value>(work: () => Value): Value {
    try {
      return work();
    } catch (error) {
      return this.refuse(messageOf(error));
    }
  }

  #follow(alias: Alias): Node {
    const node =
      this.#source.aliases.get(alias) ??
      this.refuse(`there is no anchor &${alias.source}; if the * is part of the value, put that in quotes`);
    const [start = 0, end = 0] = node.range ?? [];
    this.#source.repeatedLength += end - start;
    if (this.#source.repeatedLength > limits.yamlRepeatedLength)
      this.refuse(
        `aliases can stand for at most ${formatCount(limits.yamlRepeatedLength)} characters in all`,
      );
    return node;
  }

  #child(node: unknown, path: string, place: unknown): Field {
    return new Field(
      this.#source,
      node,
      path,
      (isNode(place) ? place.range?.[0] : undefined) ?? this.#offset,
    );
  }
}
