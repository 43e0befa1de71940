/** The form edits the sweep's file in place, so that comments, and fields that it has no box for, stay. */
import { isMap, parseDocument, visit, type Document } from 'yaml';

export const FIRST_DRAFT = `name: nightly
schedule: "0 2 * * *"
benchmark: latency
matrix:
  transport: [shm, tcp]
repeats: 5
`;

const parse = (text: string): Document => parseDocument(text, { schema: 'failsafe' });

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
export function changeDraft(text: string, path: string[], value: string | object): string {
  const document = parse(text);
  const parent = path.slice(0, -1);
  if (parent.length > 0 && !isMap(document.getIn(parent))) document.setIn(parent, document.createNode({}));
  if (value === '') document.deleteIn(path);
  else if (typeof value === 'string') document.setIn(path, value);
  else document.setIn(path, document.createNode(value));
  visit(document, { Seq: (_, list) => void (list.flow = true) });
  return document.toString({ flowCollectionPadding: false, lineWidth: 0 });
}
