import { WebSocket } from 'ws';

/** Follows a view as the dashboard does. Returns a function that ends that. */
export function subscribe(
  hub: { url: string; token: string },
  path: string,
  input: object | undefined,
  onView?: (view: never) => void,
): () => void {
  const socket = new WebSocket(`${hub.url.replace(/^http/, 'ws')}/trpc`, {
    headers: { authorization: `Bearer ${hub.token}` },
  });
  socket.on('open', () =>
    socket.send(JSON.stringify({ id: 1, method: 'subscription', params: { path, input } })),
  );
  socket.on('message', (frame: Buffer) => {
    if (String(frame) === 'PING') return socket.send('PONG');
    // A view that nobody looks at is read only for an error, which is short.
    if (!onView && frame.length > 4096) return;
    const { result, error } = JSON.parse(String(frame)) as {
      result?: { type: string; data: never };
      error?: Error;
    };
    if (error) throw new Error(`${path}: ${error.message}`);
    if (result?.type === 'data') onView?.(result.data);
  });
  return () => socket.on('error', () => {}).terminate();
}
