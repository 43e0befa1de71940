/** Writes a view that many follow as JSON once, and not once for each of them. */
import { jsonEncoder, type Encoder } from '@trpc/server/adapters/ws';

const known = new WeakMap<object, string>();

const isObject = (value: unknown): value is object => typeof value === 'object' && value !== null;

/** Returns the view, which a websocket will send as that text. */
export function withJson<View>(view: View, json: string | undefined): View {
  if (isObject(view) && json !== undefined) known.set(view, json);
  return view;
}

export const viewEncoder: Encoder = {
  decode: (frame) => jsonEncoder.decode(frame),
  encode(message) {
    if (!isObject(message) || !('result' in message)) return jsonEncoder.encode(message);
    const { result, ...envelope } = message;
    const json = isObject(result) && 'data' in result && isObject(result.data) && known.get(result.data);
    if (!json) return jsonEncoder.encode(message);
    return `${JSON.stringify(envelope).slice(0, -1)},"result":{"type":"data","data":${json}}}`;
  },
};
