/** One end of an ordered stream of frames: a websocket, or a pipe inside one process. */
export interface Connection {
  send(frame: Uint8Array): void;
  /** Bytes accepted by `send` that have not left yet. */
  backlogBytes(): number;
  close(): void;
}

/** What a connection calls as frames arrive. */
export interface Receiver {
  receive(frame: Uint8Array): void;
  closed(): void;
}

/** Takes over one end of a connection. */
export type Endpoint = (connection: Connection) => Receiver;

/** Joins two endpoints in one process. Like a socket, it never delivers a frame from inside `send`. */
export function connectInProcess(first: Endpoint, second: Endpoint): void {
  const receivers: Receiver[] = [];
  let open = true;
  const later = (action: () => void): void => void Promise.resolve().then(action);
  const towards = (index: number): Connection => ({
    send(frame) {
      if (open) later(() => receivers[index]?.receive(frame));
    },
    backlogBytes: () => 0,
    close() {
      if (open) later(() => receivers.forEach((receiver) => receiver.closed()));
      open = false;
    },
  });
  receivers.push(first(towards(1)), second(towards(0)));
}
