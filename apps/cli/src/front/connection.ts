/**
 * Node's side of the socket to the native front (packages/native/front), which starts the job and is its parent.
 * A message is a name, a space and a value. Node ends each with a zero byte, and the front with a newline.
 */
import { closeSync, fstatSync, openSync, statSync, writeSync } from 'node:fs';
import { Socket } from 'node:net';
import { createInterface } from 'node:readline';

/**
 * The order: `word` or `last-arguments`, `variable`, `capture`, `whole-output`, and then `start`.
 * At any time: `signal`, which answers the front's; `status`, to exit with in place of the job's; and lastly `done`.
 */
type Request =
  | 'word'
  | 'last-arguments'
  | 'variable'
  | 'capture'
  | 'whole-output'
  | 'start'
  | 'signal'
  | 'status'
  | 'done';

/** The front's messages. Their values are a pid, an errno, a signal, an exit status and a signal. */
export type FrontListeners = Record<
  'started' | 'cannot-run' | 'signal' | 'exited' | 'killed',
  (value: number) => void
>;

/** Set by node_process.c. */
const DESCRIPTORS_VARIABLE = 'RANKWATCH_FRONT';

/** Slurm and systemd send these to every process of a job. The front acts on them. */
const JOB_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT', 'SIGUSR1', 'SIGUSR2', 'SIGALRM', 'SIGXCPU'];

export class Front {
  /** The variables that the job gets unless it is ordered otherwise. */
  readonly environment = { ...process.env };
  /** Never blocks, and holds the newest of what has not been read. */
  readonly capturedOutput: number;
  /** An eventfd, which counts the bytes that were dropped from it. */
  readonly droppedOutput: number;
  /** The user's. Descriptor 2 goes to the front, which makes one line of a crash. */
  readonly stderr: number;
  readonly #descriptor: number;
  readonly #jobStreams: number[];

  constructor([socket = -1, capturedOutput = -1, droppedOutput = -1, stderr = -1, ...jobStreams]: number[]) {
    this.#descriptor = socket;
    this.capturedOutput = capturedOutput;
    this.droppedOutput = droppedOutput;
    this.stderr = stderr;
    this.#jobStreams = jobStreams;
    for (const signal of JOB_SIGNALS) process.on(signal, () => {});
  }

  send(name: Request, value: string | number | Buffer = ''): void {
    const bytes = typeof value === 'object' ? value : Buffer.from(String(value));
    if (bytes.includes(0)) throw new Error(`a ${name} of the job holds a zero byte`);
    const message = Buffer.concat([Buffer.from(`${name} `), bytes, Buffer.of(0)]);
    for (let sent = 0; sent < message.length;) sent += writeSync(this.#descriptor, message, sent);
  }

  setExitStatus(status: number): void {
    this.send('status', status);
  }

  /** Only after the order, which may be long: from now on the socket does not block. */
  listen(listeners: FrontListeners): void {
    const socket = new Socket({ fd: this.#descriptor });
    const byName = new Map(Object.entries(listeners));
    createInterface(socket).on('line', (line) => {
      const [name = '', value] = line.split(' ');
      byName.get(name)?.(Number(value));
      if (name === 'exited' || name === 'killed') socket.unref();
    });
  }

  /** So that their other ends see the job close them, and Node does not reset the job's terminal when it exits. */
  closeJobStreams(): void {
    for (const descriptor of this.#jobStreams.splice(0)) {
      closeSync(descriptor);
      // This takes the lowest free number, which the next file opened must not get.
      if (descriptor < 2) openSync('/dev/null', 'r+');
    }
  }

  /** A path such as /dev/stderr means the user's stderr. */
  realPathOf(file: string): string {
    try {
      const [named, own] = [statSync(file), fstatSync(2)];
      return named.dev === own.dev && named.ino === own.ino ? `/dev/fd/${this.stderr}` : file;
    } catch {
      return file;
    }
  }
}

function findFront(): Front | undefined {
  const descriptors = process.env[DESCRIPTORS_VARIABLE];
  delete process.env[DESCRIPTORS_VARIABLE];
  return descriptors ? new Front(descriptors.split(' ').map(Number)) : undefined;
}

/** Nothing unless the front has started this process. */
export const front = findFront();
export const stderrDescriptor = front?.stderr ?? 2;
