/** One end of an ordered stream of messages: a websocket, or a pipe inside one process. */
export interface Connection<Sent> {
  send(message: Sent): void;
  /** Bytes accepted by `send` that have not left yet. */
  backlogBytes(): number;
  close(): void;
}

/** What a connection calls as messages arrive. */
export interface Receiver<Received> {
  receive(message: Received): void;
  /** A frame could not be read. `run` is the one that it named, if any. */
  reject(error: unknown, run: string | undefined): void;
  closed(): void;
}

/** Takes over one end of a connection. */
export type Endpoint<Sent, Received> = (connection: Connection<Sent>) => Receiver<Received>;

/** Joins two endpoints in one process, with nothing serialised. Like a socket, it never delivers from inside `send`. */
export function connectInProcess<Up, Down>(first: Endpoint<Up, Down>, second: Endpoint<Down, Up>): void {
  let isOpen = true;
  const later = (action: () => void): void => void (isOpen && Promise.resolve().then(action));
  const towards = <Message>(receiver: () => Receiver<Message>): Connection<Message> => ({
    send: (message) => later(() => receiver().receive(message)),
    backlogBytes: () => 0,
    close() {
      later(() => [ofFirst, ofSecond].forEach((each) => each.closed()));
      isOpen = false;
    },
  });
  const ofFirst: Receiver<Down> = first(towards(() => ofSecond));
  const ofSecond: Receiver<Up> = second(towards(() => ofFirst));
}
