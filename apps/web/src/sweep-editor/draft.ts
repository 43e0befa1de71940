/** The form edits the sweep's file in place, so that comments, and fields that it has no box for, stay. */
import { isMap, isNode, isScalar, parseDocument, visit, YAMLMap, type Document, type Pair } from 'yaml';

export const FIRST_DRAFT = `name: nightly
schedule: "0 2 * * *"
benchmark: latency
matrix:
  transport: [shm, tcp]
repeats: 5
`;

/** A name that is there twice stays in the file, so that the hub refuses it and the form can mend it. */
const parse = (text: string): Document => parseDocument(text, { schema: 'failsafe', uniqueKeys: false });

function print(document: Document): string {
  visit(document, { Seq: (_, list) => void (list.flow = true) });
  return document.toString({ flowCollectionPadding: false, lineWidth: 0 });
}

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Nothing while the text is not a set of fields. */
export function readDraft(text: string): Record<string, unknown> | undefined {
  try {
    const document = parse(text);
    const fields: unknown = document.errors.length === 0 ? document.toJS() : undefined;
    return isRecord(fields) ? fields : undefined;
  } catch {
    return undefined;
  }
}

export const fieldsIn = (value: unknown): Record<string, unknown> => (isRecord(value) ? value : {});

/** A list inside a list is a value with commas, as hosts and sizes are. */
export const wordsIn = (value: unknown): string[] =>
  [value ?? []]
    .flat()
    .map((each) => (typeof each === 'string' ? each : Array.isArray(each) ? each.join() : ''));

/** An empty value takes the field out. */
export function changeDraft(text: string, path: string[], value: string): string {
  const document = parse(text);
  const parent = path.slice(0, -1);
  if (parent.length > 0 && !isMap(document.getIn(parent))) document.setIn(parent, document.createNode({}));
  if (value === '') document.deleteIn(path);
  else document.setIn(path, value);
  return print(document);
}

export interface Axis {
  name: string;
  values: string[];
}

function axisOf(document: Document, { key, value }: Pair, prefix = ''): Axis {
  const name = prefix + String(isScalar(key) ? key.value : '');
  return { name, values: wordsIn(isNode(value) ? value.toJS(document) : undefined) };
}

/** In the file's order, with those under `env` as `env.NAME`. */
export function readAxes(text: string): Axis[] {
  const document = parse(text);
  const matrix = document.get('matrix');
  return (isMap(matrix) ? matrix.items : []).flatMap((pair) => {
    const axis = axisOf(document, pair);
    return axis.name === 'env' && isMap(pair.value)
      ? pair.value.items.map((setting) => axisOf(document, setting, 'env.'))
      : axis;
  });
}

/** An axis that has not changed keeps its comments. */
export function changeAxes(text: string, axes: Axis[]): string {
  if (axes.length === 0) return changeDraft(text, ['matrix'], '');
  const document = parse(text);
  const old = document.get('matrix');
  const matrix = isMap(old) ? old : new YAMLMap();
  const kept = new Map(matrix.items.map((pair) => [JSON.stringify(axisOf(document, pair)), pair]));
  matrix.items = axes.map(
    ({ name, values }) => kept.get(JSON.stringify({ name, values })) ?? document.createPair(name, values),
  );
  document.set('matrix', matrix);
  return print(document);
}
